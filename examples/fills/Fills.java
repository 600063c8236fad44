// Arrays.fill in the contexts of the C files here.
// Usage: java Fills.java BITS CONTEXT LENGTH...
// Prints the best nanoseconds for one fill of each length.
import java.util.Arrays;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

public class Fills {
  // A process uses one kind, so the JIT inlines these calls.
  interface Row {
    int length();
    long get(int index);
    void fill(int length, long value);
  }

  record Bytes(byte[] data) implements Row {
    public int length() { return data.length; }
    public long get(int index) { return data[index]; }
    public void fill(int length, long value) { Arrays.fill(data, 0, length, (byte) value); }
  }

  record Shorts(short[] data) implements Row {
    public int length() { return data.length; }
    public long get(int index) { return data[index]; }
    public void fill(int length, long value) { Arrays.fill(data, 0, length, (short) value); }
  }

  record Ints(int[] data) implements Row {
    public int length() { return data.length; }
    public long get(int index) { return data[index]; }
    public void fill(int length, long value) { Arrays.fill(data, 0, length, (int) value); }
  }

  record Longs(long[] data) implements Row {
    public int length() { return data.length; }
    public long get(int index) { return data[index]; }
    public void fill(int length, long value) { Arrays.fill(data, 0, length, value); }
  }

  static final int FILLS = 1 << 16, ROWS = 8, WARM_ROUNDS = 3, TIMED_ROUNDS = 5;

  static Row newRow(int bits, int length) {
    return switch (bits) {
      case 8 -> new Bytes(new byte[length]);
      case 16 -> new Shorts(new short[length]);
      case 32 -> new Ints(new int[length]);
      case 64 -> new Longs(new long[length]);
      default -> throw new IllegalArgumentException("no elements of " + bits + " bits");
    };
  }

  static void withLengths(Row row, int[] lengths) {
    for (int length : lengths) row.fill(length, length);
  }

  static void thenLoad(Row row, int length, int index) {
    long value = 1;
    for (int i = 0; i < FILLS; i++) {
      row.fill(length, value);
      value = ~row.get(index);
    }
  }

  static void rows(Row[] rows) {
    for (int i = 0; i < FILLS; i++) rows[i % ROWS].fill(rows[i % ROWS].length(), i);
  }

  static Runnable work(int bits, String context, int length) {
    Row row = newRow(bits, length + 1);
    Supplier<Row> another = () -> newRow(bits, length);
    Row[] rows = Stream.generate(another).limit(ROWS).toArray(Row[]::new);
    int shortest = context.equals("random") ? 1 : length;
    int[] lengths = new Random(1).ints(FILLS, shortest, length + 1).toArray();
    return switch (context) {
      case "alone", "random" -> () -> withLengths(row, lengths);
      case "first" -> () -> thenLoad(row, length, 0);
      case "last" -> () -> thenLoad(row, length, length - 1);
      case "past" -> () -> thenLoad(row, length, length);
      case "rows" -> () -> rows(rows);
      default -> throw new IllegalArgumentException("no context " + context);
    };
  }

  static double nanoseconds(Runnable fills, int rounds) {
    long best = Long.MAX_VALUE;
    for (int round = 0; round < rounds; round++) {
      long start = System.nanoTime();
      fills.run();
      best = Math.min(best, System.nanoTime() - start);
    }
    return (double) best / FILLS;
  }

  public static void main(String[] args) {
    var all =
        Stream.of(args).skip(2)
            .map(length -> work(Integer.parseInt(args[0]), args[1], Integer.parseInt(length)))
            .toList();
    all.forEach(fills -> nanoseconds(fills, WARM_ROUNDS));
    all.forEach(fills -> System.out.println(nanoseconds(fills, TIMED_ROUNDS)));
  }
}
