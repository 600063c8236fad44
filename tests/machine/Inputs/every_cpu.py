"""Prints a loop for each CPU in the `llc -mcpu=help` text it reads, with the features given."""

import re
import sys

LOOP = """
define i32 @"on.{cpu}"(ptr %text, i64 %n) "target-cpu"="{cpu}" "target-features"="{features}" {{
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr inbounds [2 x i8], ptr %text, i64 %i
  %byte = load i8, ptr %at
  %wide = zext i8 %byte to i32
  %more = add i32 %sum, %wide
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}}"""

for name in sorted(set(re.findall(r"Select the (\S+) processor", sys.stdin.read()))):
    print(LOOP.format(cpu=name, features=sys.argv[1]))
