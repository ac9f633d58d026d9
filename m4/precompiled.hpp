// Headers that most source files need, compiled once for each build directory. Files still include what they use.
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include <fmt/core.h>

// Only in the build of a target, where most files define cases.
#ifdef MPICH_SKIP_MPICXX
#include <boost/test/tree/decorator.hpp>
#endif
