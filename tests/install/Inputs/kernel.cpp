extern "C" {
#include "kernel.c"
}
