// Compiles a module for this CPU. The object goes to standard output, and the
// explanation to standard error.
#include <lanewise.h>
#include <stdio.h>
#include <string.h>

static const char ir[] =
    "define void @negate(ptr %values, i64 %count) {\n"
    "entry:\n"
    "  br label %loop\n"
    "loop:\n"
    "  %i = phi i64 [ 0, %entry ], [ %next, %loop ]\n"
    "  %place = getelementptr inbounds float, ptr %values, i64 %i\n"
    "  %value = load float, ptr %place\n"
    "  %negated = fneg float %value\n"
    "  store float %negated, ptr %place\n"
    "  %next = add nuw nsw i64 %i, 1\n"
    "  %more = icmp slt i64 %next, %count\n"
    "  br i1 %more, label %loop, label %exit\n"
    "exit:\n"
    "  ret void\n"
    "}\n";

int main(void) {
  const struct lanewise_result *result = lanewise_compile(
      ir, strlen(ir), "native", "explain=text", LANEWISE_OBJECT);
  int failed = result->error != NULL;
  fputs(failed ? result->error : result->explanation, stderr);
  fwrite(result->code, 1, result->code_size, stdout);
  lanewise_free(result);
  return failed;
}
