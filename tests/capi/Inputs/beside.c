// Usage: beside llvm-first|lanewise-first LIBLLVM LIBLANEWISE GOOD_IR FATAL_IR
// Loads both libraries globally and uses them in turn. Lanewise's code goes to
// standard output. Last, it causes a fatal error in the other LLVM, which must
// still have its own handler.
#include "file.h"
#include <dlfcn.h>
#include <lanewise.h>
#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>

#define FIND(name) ((__typeof__(&name))dlsym(RTLD_DEFAULT, #name))

static void load(const char *library) {
  if (!dlopen(library, RTLD_NOW | RTLD_GLOBAL)) {
    fprintf(stderr, "%s\n", dlerror());
    exit(2);
  }
}

static void on_fatal_error(const char *reason) {
  fprintf(stderr, "the host's handler: %s\n", reason);
  exit(0);
}

static void set_up_host(void) {
  FIND(LLVMInitializeX86TargetInfo)();
  FIND(LLVMInitializeX86Target)();
  FIND(LLVMInitializeX86TargetMC)();
  FIND(LLVMInitializeX86AsmPrinter)();
  FIND(LLVMInstallFatalErrorHandler)(on_fatal_error);
  const char *options[] = {"host", "-x86-asm-syntax=intel"};
  FIND(LLVMParseCommandLineOptions)(2, options, "");
}

static void compile_in_host(const char *ir) {
  const char *triple = "x86_64-linux-gnu";
  LLVMMemoryBufferRef text =
      FIND(LLVMCreateMemoryBufferWithMemoryRangeCopy)(ir, strlen(ir), "host");
  LLVMModuleRef module;
  LLVMTargetRef target;
  LLVMMemoryBufferRef code;
  char *message;
  if (FIND(LLVMParseIRInContext)(FIND(LLVMContextCreate)(), text, &module,
                                 &message) ||
      FIND(LLVMGetTargetFromTriple)(triple, &target, &message) ||
      FIND(LLVMTargetMachineEmitToMemoryBuffer)(
          FIND(LLVMCreateTargetMachine)(target, triple, "", "",
                                        LLVMCodeGenLevelDefault, LLVMRelocPIC,
                                        LLVMCodeModelDefault),
          module, LLVMAssemblyFile, &message, &code)) {
    fprintf(stderr, "%s\n", message);
    exit(2);
  }
  fwrite(FIND(LLVMGetBufferStart)(code), 1, FIND(LLVMGetBufferSize)(code),
         stderr);
}

static void compile_in_lanewise(const char *path) {
  struct file ir = read_file(path);
  const struct lanewise_result *result = FIND(lanewise_compile)(
      ir.bytes, ir.size, "znver3", "force=random:1", LANEWISE_ASSEMBLY);
  fputs(result->code, stdout);
  fprintf(stderr, "lanewise: %s\n", result->error ? result->error : "ok");
  FIND(lanewise_free)(result);
}

int main(int argc, char **argv) {
  if (argc != 6)
    return 2;
  if (!strcmp(argv[1], "llvm-first")) {
    load(argv[2]);
    set_up_host();
    load(argv[3]);
    compile_in_lanewise(argv[5]);
  } else {
    load(argv[3]);
    compile_in_lanewise(argv[5]);
    load(argv[2]);
    set_up_host();
  }
  compile_in_host("define i32 @f() { ret i32 42 }");
  compile_in_lanewise(argv[4]);
  compile_in_lanewise(argv[5]);
  compile_in_host("declare i32 @llvm.x86.xtest() define i32 @f() {"
                  "  %x = call i32 @llvm.x86.xtest() ret i32 %x }");
  return 1;
}
