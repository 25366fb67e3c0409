// Recursion, function pointers, virtual calls and alloca. Each function runs on the host as well,
// which gives the expected results.
#include "../workloads/check.h"

#include <alloca.h>

#define BOTH __host__ __device__

enum { THREADS = 96 };

BOTH unsigned fibonacci(unsigned n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

struct Tally {
    char mark;
    double weight;
    int counts[3];
};

BOTH __noinline__ Tally on_odd(Tally tally, int n);

BOTH __noinline__ Tally on_even(Tally tally, int n)
{
    tally.counts[n % 3]++;
    Tally rest = n % 2 ? on_odd(tally, n) : n ? on_even(tally, n / 2) : tally;
    rest.weight += tally.counts[(n + 1) % 3] * 0.5;
    return rest;
}

BOTH __noinline__ Tally on_odd(Tally tally, int n)
{
    tally.mark ^= (char)n;
    Tally rest = on_even(tally, n - 1);
    rest.mark += tally.mark;
    return rest;
}

// Each depth has an array of its own, which the deeper ones reach through a pointer.
BOTH __noinline__ void merge_sort(int *values, int count)
{
    if (count < 2)
        return;
    int half = count / 2, copy[24];
    for (int i = 0; i < count; i++)
        copy[i] = values[i];
    merge_sort(copy, half);
    merge_sort(copy + half, count - half);
    for (int i = 0, a = 0, b = half; i < count; i++)
        values[i] = b == count || (a < half && copy[a] < copy[b]) ? copy[a++] : copy[b++];
}

struct Recursion {
    BOTH static unsigned at(int i)
    {
        Tally tally = on_even({3, 1.0, {0, 1, 2}}, i * 37);
        int values[24], count = i % 24 + 1;
        for (int k = 0; k < count; k++)
            values[k] = (k + i) * 7919 % 101;
        merge_sort(values, count);
        unsigned sum = fibonacci(i % 11) + (unsigned char)tally.mark + (int)(2 * tally.weight);
        for (int k = 0; k < count; k++)
            sum = sum * 3 + values[k] + tally.counts[k % 3];
        return sum;
    }
};

BOTH __noinline__ unsigned nested_squares(int count)
{
    unsigned *squares = (unsigned *)alloca(count * sizeof(unsigned));
    for (int k = 0; k < count; k++)
        squares[k] = k * k + count;
    unsigned sum = count > 3 ? nested_squares(count - 3) : 0;
    for (int k = 0; k < count; k++)
        sum = sum * 5 + squares[k * 7 % count];
    return sum;
}

struct Alloca {
    BOTH static unsigned at(int i)
    {
        return nested_squares(i % 20 + 1);
    }
};

typedef unsigned (*Step)(unsigned, int);

BOTH unsigned doubled(unsigned value, int)
{
    return 2 * value;
}
BOTH unsigned shifted(unsigned value, int by)
{
    return value + by;
}
BOTH unsigned repeated(unsigned value, int times);

__constant__ Step device_steps[] = {doubled, shifted, repeated};

BOTH Step step_for(unsigned index)
{
#ifdef __CUDA_ARCH__
    return device_steps[index % 3];
#else
    const Step host_steps[] = {doubled, shifted, repeated};
    return host_steps[index % 3];
#endif
}

BOTH unsigned repeated(unsigned value, int times)
{
    for (int k = 0; k < times; k++)
        value ^= step_for(value + k)(value + 1, times - 2);
    return value;
}

struct Pointers {
    BOTH static unsigned at(int i)
    {
        return step_for(i)(i, i % 7);
    }
};

struct Node {
    BOTH virtual ~Node()
    {
    }
    BOTH virtual unsigned value() const = 0;
    BOTH virtual void grow()
    {
    }
    BOTH unsigned fixed() const
    {
        return 11;
    }
};

struct Leaf : Node {
    unsigned number;
    BOTH explicit Leaf(unsigned n) : number(n)
    {
    }
    BOTH unsigned value() const override
    {
        return number;
    }
    BOTH void grow() override
    {
        number += 100;
    }
};

struct Sum : Node {
    const Node *left, *right;
    BOTH Sum(const Node *l, const Node *r) : left(l), right(r)
    {
    }
    BOTH unsigned value() const override
    {
        return left->value() + 3 * right->value();
    }
};

// A tree in heap order.
struct Forest {
    Node *nodes[THREADS];
    alignas(Sum) char room[THREADS][sizeof(Sum)];

    BOTH void plant(int i)
    {
        if (2 * i + 2 < THREADS)
            nodes[i] = new (room[i]) Sum((Node *)room[2 * i + 1], (Node *)room[2 * i + 2]);
        else
            nodes[i] = new (room[i]) Leaf(i);
    }

    BOTH unsigned harvest(int i) const
    {
        unsigned (Node::*volatile member)() const = i % 5 ? &Node::value : &Node::fixed;
        return (nodes[i]->*member)();
    }
};

__global__ void plant(Forest *forest)
{
    forest->plant(threadIdx.x);
}

__global__ void grow(Forest *forest)
{
    forest->nodes[threadIdx.x]->grow();
}

__global__ void harvest(const Forest *forest, unsigned *results)
{
    results[threadIdx.x] = forest->harvest(threadIdx.x);
}

static void check_virtual_calls()
{
    static Forest host;
    Forest *device = device_poisoned<Forest>(1);
    unsigned *results = device_poisoned<unsigned>(THREADS);
    plant<<<1, THREADS>>>(device);
    grow<<<1, THREADS>>>(device);
    harvest<<<1, THREADS>>>(device, results);
    std::vector<unsigned> got = to_host(results, THREADS);
    for (int i = 0; i < THREADS; i++) {
        host.plant(i);
        host.nodes[i]->grow();
    }
    for (int i = 0; i < THREADS; i++)
        expect_equal("virtual calls", i, got[i], host.harvest(i));
}

template <class Case> __global__ void run(unsigned *results)
{
    results[threadIdx.x] = Case::at(threadIdx.x);
}

template <class Case> static void check(const char *what)
{
    unsigned *results = device_poisoned<unsigned>(THREADS);
    run<Case><<<1, THREADS>>>(results);
    std::vector<unsigned> got = to_host(results, THREADS);
    for (int i = 0; i < THREADS; i++)
        expect_equal(what, i, got[i], Case::at(i));
}

int main(int argc, char **argv)
{
    start("calls", argc, argv, 1, 1, 1);
    check<Recursion>("recursion");
    check<Alloca>("alloca");
    check<Pointers>("pointers");
    check_virtual_calls();
    return pass();
}
