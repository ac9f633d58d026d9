#include "harness/worker/boost_bridge.hpp"

#include <system_error>

#include <boost/test/debug.hpp>
#include <boost/test/execution_monitor.hpp>
#include <boost/test/framework.hpp>
#include <boost/test/tree/observer.hpp>
#include <boost/test/tree/test_unit.hpp>
#include <boost/test/unit_test_log.hpp>
#include <boost/test/unit_test_log_formatter.hpp>
#include <boost/test/unit_test_monitor.hpp>

namespace mpitcheck {
namespace {

namespace utf = boost::unit_test;

sdk::Leaving left;

std::string as_string(utf::const_string text)
{
    return {text.begin(), text.end()};
}

class Counter : public utf::test_observer {
    // Ahead of Boost.Test's own start-up observer, an observer makes version 1.74 read an uninitialized flag.
    int priority() override { return 10; }

    void assertion_result(utf::assertion_result result) override
    {
        if (result == utf::AR_PASSED)
            sdk::held();
    }

    void test_unit_skipped(const utf::test_unit& /*unit*/, utf::const_string reason) override
    {
        left = {Outcome::skipped, as_string(reason)};
    }

    void test_unit_aborted(const utf::test_unit& /*unit*/) override
    {
        left = {Outcome::aborted, "a fatal assertion failed"};
    }

    void exception_caught(const boost::execution_exception& exception) override
    {
        // This is no evidence against any rule of the standard, whichever the case was checking.
        sdk::under(default_rule, "");

        sdk::fail("", "uncaught exception: " + as_string(exception.what()), "", {"", 0});
        left = {Outcome::aborted, "it threw an exception"};
    }
};

/// Only a log formatter gets to see the text of a failed assertion.
class Listener : public utf::unit_test_log_formatter {
    void log_entry_start(std::ostream& /*out*/, const utf::log_entry_data& entry, log_entry_types type) override
    {
        entry_ = entry;
        type_ = type;
        message_.clear();
        context_.clear();
    }

    using unit_test_log_formatter::log_entry_value;
    void log_entry_value(std::ostream& /*out*/, utf::const_string value) override { message_ += as_string(value); }

    void log_entry_context(std::ostream& /*out*/, utf::log_level /*level*/, utf::const_string value) override
    {
        context_ += (context_.empty() ? "" : "; ") + as_string(value);
    }

    void log_entry_finish(std::ostream& /*out*/) override
    {
        if (type_ == BOOST_UTL_ET_INFO || type_ == BOOST_UTL_ET_MESSAGE)
            return;
        // An assertion need not be about the last MPI call.
        const char* call = std::exchange(sdk::context().call, "");
        sdk::report("", message_, context_, type_ == BOOST_UTL_ET_WARNING,
                    {entry_.m_file_name.c_str(), static_cast<int>(entry_.m_line_num)});
        sdk::context().call = call;
        if (type_ == BOOST_UTL_ET_FATAL_ERROR)
            left = {Outcome::aborted, "a fatal assertion failed"};
    }

    void log_start(std::ostream&, utf::counter_t) override {}
    void log_finish(std::ostream&) override {}
    void log_build_info(std::ostream&, bool) override {}
    void test_unit_start(std::ostream&, const utf::test_unit&) override {}
    void test_unit_finish(std::ostream&, const utf::test_unit&, unsigned long) override {}
    void log_exception_start(std::ostream&, const utf::log_checkpoint_data&, const boost::execution_exception&) override
    {
    }
    void log_exception_finish(std::ostream&) override {}
    void entry_context_start(std::ostream&, utf::log_level) override {}
    void entry_context_finish(std::ostream&, utf::log_level) override {}

    utf::log_entry_data entry_;
    log_entry_types type_ = BOOST_UTL_ET_INFO;
    std::string message_, context_;
};

/// A case that cannot have a thread, memory, a descriptor or disk space says nothing about the library.
void on_system_error(const std::system_error& error)
{
    for (const int limit : {EAGAIN, ENOMEM, EMFILE, ENFILE, ENOSPC, EDQUOT}) {
        if (error.code() == static_cast<std::errc>(limit)) {
            left = {Outcome::error, std::string("a limit of the machine is reached: ") + error.what()};
            return;
        }
    }
    throw;
}

void on_bad_alloc(const std::bad_alloc& /*error*/)
{
    left = {Outcome::error, "a limit of the machine is reached: out of memory"};
}

void connect()
{
    utf::framework::register_observer(*new Counter);
    utf::unit_test_log.set_formatter(new Listener);
    utf::unit_test_log.set_threshold_level(utf::log_warnings);
    utf::unit_test_monitor.register_exception_translator<sdk::Leaving>(
        [](const sdk::Leaving& leaving) { left = leaving; });
    utf::unit_test_monitor.register_exception_translator<std::system_error>(&on_system_error);
    utf::unit_test_monitor.register_exception_translator<std::bad_alloc>(&on_bad_alloc);
}

} // namespace

sdk::Leaving run_unit(unsigned long unit)
{
    static std::once_flag connected;
    std::call_once(connected, connect);
    if (utf::framework::get(unit, utf::TUT_CASE).p_default_status != utf::test_unit::RS_ENABLED)
        return {Outcome::skipped, "the case is disabled"};
    left = {Outcome::completed, ""};
    try {
        utf::framework::run(unit, false);
    } catch (const utf::framework::setup_error& error) {
        left = {Outcome::error, std::string("Boost.Test could not run the case: ") + error.what()};
    }
    return left;
}

} // namespace mpitcheck

/// Exported in place of Boost.Test's, which walks /proc five times for each case. All that the answer can do is to turn
/// off the catching of signals, which is off.
bool boost::debug::under_debugger()
{
    return false;
}
