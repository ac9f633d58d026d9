// CASE, and the Boost.Test decorators that say what a case checks and how it is to be run.
#pragma once

#include <boost/preprocessor/cat.hpp>
#include <boost/test/tree/decorator.hpp>

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace mpitcheck {
struct CaseInfo;
}

namespace mpitcheck::sdk {

class Trait;
using AddCase =
    std::function<void(const std::string& path, const std::vector<Trait>& traits, const std::function<void()>& body)>;

class Trait : public boost::unit_test::decorator::base {
public:
    explicit Trait(std::function<void(CaseInfo&)> edit);
    /// One that registers the case itself, such as under several names. `add` gets the other traits.
    explicit Trait(AddCase add);
    Trait(const Trait& other);
    ~Trait() override;

    void apply(boost::unit_test::test_unit& unit) override;
    boost::unit_test::decorator::base_ptr clone() const override;
    const AddCase& own_registration() const { return add_; }

private:
    std::function<void(CaseInfo&)> edit_;
    AddCase add_;
};

/// The rules that the case owns, separated by spaces. It starts under the first.
Trait rule(const std::string& ids);
/// The same for one rule of the plugin's own, which it also defines: `text` says in a sentence what holds, and `level`
/// is "must" or "extension", which fail the run, or "should" or "robustness", which warn. Other cases only need the id.
Trait rule(const std::string& id, const std::string& level, const std::string& text);

// Lifecycles. The default is `world`: MPI_T, then MPI, both at MPI_THREAD_MULTIPLE.

Trait world();
/// MPI_T is initialized and MPI is not. One process.
Trait tool();
/// Nothing is initialized.
Trait bare();
/// MPI_T is open, and MPI has been initialized and finalized. One process.
Trait finalized();
/// MPI without MPI_T, for cases that must not depend on a working one.
Trait workload();

/// The rank counts to run at by default, and those that --np may ask for. With `most` 1, --np is ignored.
Trait ranks(const std::vector<int>& defaults, int least = 1, int most = std::numeric_limits<int>::max());
/// An environment variable for the ranks, unless the user sets the same one.
Trait setting(const std::string& name, const std::string& value);
/// A shared object of the target to preload, such as "plugins/pmpi/interceptor".
Trait preload(const std::string& module);
Trait time_limit(double seconds);
Trait parameter(const std::string& name, std::int64_t fallback, std::int64_t least, std::int64_t greatest);
Trait parameter(const std::string& name, const std::string& fallback);

/// The case changes the state of its process, so it shares it with no other.
Trait alone();
/// The case neither communicates nor initializes MPI, so a forked copy of a waiting worker can run it.
Trait local();
/// A local case that runs early to find the variables that crash, so that cases with a costly launch can skip them.
Trait scout();
/// One failure counts, without being confirmed.
Trait race();
/// No pattern selects the case; it runs when named in full, or to judge another.
Trait auxiliary();
/// The case `id` makes the same calls without MPI_T. A failure that it shows too is excused, and if it fails in
/// another way, this case only warns.
Trait control(const std::string& id);
/// The case `id` does the same without `layers`, such as "netCDF and HDF5". A failure that it shows too says so.
Trait plain_case(const std::string& id, const std::string& layers);
/// The case calls `note_progress` between its steps, and its time limit holds for each of them.
Trait quick_steps();
/// The case makes one invalid call, whose outcome reports compare between libraries.
Trait invalid_call();

/// CASE("group/name", traits...) { body }
#define CASE(...) MPITCHECK_CASE(BOOST_PP_CAT(case_number_, __COUNTER__), __VA_ARGS__)
#define MPITCHECK_CASE(body, path, ...)                                                                                \
    static void body();                                                                                                \
    static const ::mpitcheck::sdk::AtLoad BOOST_PP_CAT(body, _added)(                                                  \
        [] { ::mpitcheck::sdk::add_case(path, {__VA_ARGS__}, body); });                                                \
    static void body()

/// What CASE calls while the plugin loads. Call it yourself for cases that are the rows of a table.
void add_case(const std::string& path, const std::vector<Trait>& traits, const std::function<void()>& body);

/// Runs `registration` when the plugin loads: `const AtLoad cases([] { add_case(...); });`
struct AtLoad {
    explicit AtLoad(void (*registration)()) { registration(); }
};

} // namespace mpitcheck::sdk
