// The proof of the cases against the reference provider, in TAP. It runs in the build directory; see tests/run.
#include "tests/matrix/points.hpp"

#include <iostream>

using namespace mpitcheck;
using namespace mpitcheck::matrix;

int main(int argc, char** argv)
try {
    const std::map<std::string, decltype(&test_faults)> parts{
        {"faults", test_faults}, {"hiding", test_hiding}, {"variants", test_variants}};
    if (argc != 2 || !parts.contains(argv[1])) {
        std::cerr << "usage: [ONLY=PATTERN] [SAMPLE=1] tests/fault-matrix faults|hiding|variants\n";
        return 2;
    }
    const std::optional<Target> host = Provider::find_host();
    if (!host) {
        std::cout << "ok 1 - the reference provider # SKIP it needs a target of MPICH 4 or later\n1..1\n";
        return 0;
    }
    std::cout << "# over " << host->name << '\n' << std::flush;
    const char* only = std::getenv("ONLY");
    parts.at(argv[1])(Provider(*host), {only ? only : "", std::getenv("SAMPLE") != nullptr});
    return finish();
} catch (const std::exception& error) {
    std::cout << "Bail out! " << error.what() << '\n';
    return 1;
}
