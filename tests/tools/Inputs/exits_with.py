"""Runs a command, and fails unless it exits with the status given first."""

import subprocess
import sys

wanted, *command = sys.argv[1:]
status = subprocess.run(command).returncode
if status != int(wanted):
    sys.exit(f"the exit status is {status}, and not {wanted}")
