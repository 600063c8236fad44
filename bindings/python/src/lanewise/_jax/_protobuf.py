"""Just enough of the protocol buffer wire format to read XLA's executables."""

from collections import defaultdict

_VARINT, _LENGTH_DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


def read_varint(data: memoryview) -> tuple[int, memoryview]:
    """Returns the number that `data` starts with, and the rest."""
    size = next(index for index, byte in enumerate(data, 1) if byte < 0x80)
    return sum((byte & 0x7F) << 7 * index for index, byte in enumerate(data[:size])), data[size:]


class Message:
    """Fields by number. One that is absent reads as zero or empty."""

    def __init__(self, data: memoryview) -> None:
        self._integers: dict[int, int] = {}
        self._payloads: dict[int, list[memoryview]] = defaultdict(list)
        while data:
            key, data = read_varint(data)
            number, wire_type = divmod(key, 8)
            if wire_type == _VARINT:
                self._integers[number], data = read_varint(data)
                continue
            if wire_type == _LENGTH_DELIMITED:
                size, data = read_varint(data)
            else:
                size = _FIXED_SIZES[wire_type]
            self._payloads[number].append(data[:size])
            data = data[size:]

    def integer(self, number: int) -> int:
        return self._integers.get(number, 0)

    def text(self, number: int) -> str:
        return b"".join(self._payloads[number]).decode()

    def messages(self, number: int) -> list["Message"]:
        return [Message(payload) for payload in self._payloads[number]]

    def message(self, number: int) -> "Message":
        return Message(memoryview(b"".join(self._payloads[number])))
