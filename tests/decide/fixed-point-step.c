// A loop that steps through fixed point is priced at the likely counts too, and
// not at the 65,536 trips that a step of 1 would take.
// RUN: %lanewise explain --plans %s --cpu znver3 -- -O3 | FileCheck %s

// CHECK: loop in resample
// CHECK: {{^[ *]+}}scalar {{[0-9]{1,3}\.[0-9] [0-9]{3,4}\.[0-9] }}
void resample(short *restrict Out, const int *In, int Count, int Step) {
  for (int At = 0; At < Count << 16; At += Step)
    *Out++ = (short)(In[At >> 16] >> 3);
}
