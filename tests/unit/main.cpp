// Runs the unit tests, and reports each as a TAP line.
#include <boost/test/tree/observer.hpp>
#include <boost/test/unit_test.hpp>

#include <iostream>

namespace {

namespace utf = boost::unit_test;

class TapWriter : public utf::test_observer {
    // Ahead of Boost.Test's own start-up observer, an observer makes version 1.74 read an uninitialized flag.
    int priority() override { return 10; }

    void test_unit_start(const utf::test_unit& /*unit*/) override { failed_ = false, checked_ = false; }
    void exception_caught(const boost::execution_exception& /*exception*/) override { failed_ = true; }
    void test_finish() override { std::cout << "1.." << points_ << '\n'; }

    void assertion_result(utf::assertion_result result) override
    {
        checked_ = true;
        failed_ = failed_ || result == utf::AR_FAILED;
    }

    void test_unit_finish(const utf::test_unit& unit, unsigned long /*elapsed*/) override
    {
        if (unit.p_type == utf::TUT_CASE)
            std::cout << (failed_ || !checked_ ? "not ok " : "ok ") << ++points_ << " - " << unit.full_name() << '\n'
                      << std::flush;
    }

    int points_ = 0;
    bool failed_ = false, checked_ = false;
};

bool start()
{
    static TapWriter writer;
    utf::framework::register_observer(writer);
    return true;
}

} // namespace

int main(int argc, char** argv)
{
    return utf::unit_test_main(start, argc, argv);
}
