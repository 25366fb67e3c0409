// Programs made of scenarios. `program NAME` runs one and prints "PASS NAME"; `program` lists them.
#ifndef SCENARIO_H
#define SCENARIO_H

#include "../workloads/check.h"

#include <map>
#include <string>

static std::map<std::string, void (*)()> scenarios;

#define SCENARIO(name)                                                       \
    static void name();                                                      \
    static const bool name##_listed = scenarios.emplace(#name, name).second; \
    static void name()

#define EXPECT(condition) ((condition) ? (void)0 : fail("line %d: %s", __LINE__, #condition))

// The call must fail with `error`, which is then cleared.
#define REFUSED(call, error)                                                                     \
    do {                                                                                         \
        cudaError_t got = (call);                                                                \
        if (got != (error))                                                                      \
            fail("line %d: %s gave %s, not %s", __LINE__, #call, cudaGetErrorName(got), #error); \
        cudaGetLastError();                                                                      \
    } while (0)

int main(int argc, char **argv)
{
    if (argc < 2) {
        for (const auto &scenario : scenarios)
            puts(scenario.first.c_str());
        return 0;
    }
    program_name = argv[1];
    scenarios.at(argv[1])();
    return pass();
}

#endif
