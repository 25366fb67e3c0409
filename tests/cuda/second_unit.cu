// A second translation unit for kernels.cu, with a kernel whose name is also used there.
static __global__ void mark(int *to)
{
    *to = 2;
}

void mark_from_second_unit(int *to)
{
    mark<<<1, 1>>>(to);
}
