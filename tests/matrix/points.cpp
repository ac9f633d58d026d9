#include "tests/matrix/points.hpp"

#include "harness/launch/launcher.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <atomic>
#include <iostream>
#include <mutex>
#include <thread>

#include <boost/crc.hpp>

namespace mpitcheck::matrix {
namespace {

std::mutex printing;
int points = 0, failures = 0;

} // namespace

std::vector<Alteration> Choice::among(std::vector<Alteration> all) const
{
    std::erase_if(all, [&](const Alteration& it) {
        return is_narrowed() && !glob_match(only, it.name) && !glob_match(only, it.rule);
    });
    return all;
}

bool is_in_sample(const std::string& name, unsigned every)
{
    boost::crc_32_type sum;
    sum.process_bytes(name.data(), name.size());
    return sum.checksum() % every == 0;
}

void report(const Point& point)
{
    const std::scoped_lock lock(printing);
    failures += point.complaints.empty() ? 0 : 1;
    std::cout << (point.complaints.empty() ? "ok " : "not ok ") << ++points << " - " << point.name << '\n';
    for (const std::string& line : split(join(point.complaints, "\n"), '\n'))
        std::cout << "# " << line << '\n';
    std::cout << std::flush;
}

void check_each(const std::vector<Alteration>& all, const std::function<std::vector<Point>(const Alteration&)>& check)
{
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t own = next++; own < all.size(); own = next++) {
            try {
                std::ranges::for_each(check(all[own]), report);
            } catch (const std::exception& error) {
                report({all[own].name + " can be tried", {error.what()}});
            }
        }
    };
    std::vector<std::jthread> threads(usable_cores());
    for (std::jthread& thread : threads)
        thread = std::jthread(work);
}

int finish()
{
    if (points == 0)
        report({"there is something to try", {"no fault or variant matches"}});
    std::cout << "1.." << points << '\n';
    return failures == 0 ? 0 : 1;
}

} // namespace mpitcheck::matrix
