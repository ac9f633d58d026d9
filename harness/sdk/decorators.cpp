#include <mpitcheck/decorators.hpp>

#include "harness/model/text.hpp"
#include "harness/sdk/registry.hpp"

#include <boost/test/framework.hpp>
#include <boost/test/tree/test_unit.hpp>

namespace mpitcheck::sdk {
namespace {

namespace utf = boost::unit_test;

std::map<unsigned long, std::vector<std::function<void(CaseInfo&)>>>& edits()
{
    static std::map<unsigned long, std::vector<std::function<void(CaseInfo&)>>> by_unit;
    return by_unit;
}

std::function<bool(const std::string&)> is_wanted;

template <class T>
Trait assigning(T CaseInfo::*member, const T& value)
{
    return Trait([=](CaseInfo& info) { info.*member = value; });
}

} // namespace

Trait::Trait(std::function<void(CaseInfo&)> edit) : edit_(std::move(edit)) {}
Trait::Trait(AddCase add) : add_(std::move(add)) {}
Trait::Trait(const Trait& other) = default;
Trait::~Trait() = default;

void Trait::apply(utf::test_unit& unit)
{
    edits()[unit.p_id].push_back(edit_);
}

utf::decorator::base_ptr Trait::clone() const
{
    return utf::decorator::base_ptr(new Trait(*this));
}

void apply_traits(unsigned long unit, CaseInfo& info)
{
    for (const auto& edit : edits()[unit])
        edit(info);
}

void filter_added_cases(std::function<bool(const std::string&)> wanted)
{
    is_wanted = std::move(wanted);
}

Trait rule(const std::string& ids)
{
    return Trait([ids](CaseInfo& info) {
        for (const std::string& id : split(ids, ' '))
            if (!id.empty())
                info.rules.push_back(id);
    });
}

Trait rule(const std::string& id, const std::string& level, const std::string& text)
{
    // An exception cannot leave a plugin that is being loaded. So an unknown level becomes one that planning refuses.
    const Level known = named<Level>(level).value_or(Level::may);
    return Trait([own = OwnRule{printable(id), known, printable(text)}](CaseInfo& info) {
        info.rules.push_back(own.id);
        info.own_rules.push_back(own);
    });
}

Trait world()
{
    return assigning(&CaseInfo::lifecycle, Lifecycle::world);
}
Trait tool()
{
    return assigning(&CaseInfo::lifecycle, Lifecycle::tool);
}
Trait bare()
{
    return assigning(&CaseInfo::lifecycle, Lifecycle::bare);
}
Trait finalized()
{
    return assigning(&CaseInfo::lifecycle, Lifecycle::finalized);
}
Trait workload()
{
    return assigning(&CaseInfo::lifecycle, Lifecycle::workload);
}
Trait time_limit(double seconds)
{
    return assigning(&CaseInfo::timeout, seconds);
}
Trait alone()
{
    return assigning(&CaseInfo::alone, true);
}
Trait local()
{
    return assigning(&CaseInfo::local, true);
}
Trait race()
{
    return assigning(&CaseInfo::race, true);
}
Trait auxiliary()
{
    return assigning(&CaseInfo::auxiliary, true);
}
Trait control(const std::string& id)
{
    return assigning(&CaseInfo::control, id);
}
Trait invalid_call()
{
    return assigning(&CaseInfo::invalid_call, true);
}

Trait quick_steps()
{
    return assigning(&CaseInfo::quick_steps, true);
}

Trait plain_case(const std::string& id, const std::string& layers)
{
    return Trait([=](CaseInfo& info) {
        info.plain_case = id;
        info.layers = layers;
    });
}

Trait scout()
{
    return Trait([](CaseInfo& info) { info.scout = info.local = true; });
}

Trait ranks(const std::vector<int>& defaults, int least, int most)
{
    return Trait([=](CaseInfo& info) {
        info.ranks = defaults;
        info.min_ranks = least;
        info.max_ranks = most;
    });
}

Trait setting(const std::string& name, const std::string& value)
{
    return Trait([=](CaseInfo& info) { info.env[name] = value; });
}

Trait preload(const std::string& module)
{
    return Trait([=](CaseInfo& info) { info.preload.push_back(module); });
}

Trait parameter(const std::string& name, std::int64_t fallback, std::int64_t least, std::int64_t greatest)
{
    return Trait([=](CaseInfo& info) {
        info.parameters.push_back({name, std::to_string(fallback), true, least, greatest});
    });
}

Trait parameter(const std::string& name, const std::string& fallback)
{
    return Trait([=](CaseInfo& info) { info.parameters.push_back({name, fallback}); });
}

void add_case(const std::string& path, const std::vector<Trait>& traits, const std::function<void()>& body)
{
    for (const Trait& trait : traits) {
        if (!trait.own_registration())
            continue;
        std::vector<Trait> others;
        std::ranges::copy_if(traits, std::back_inserter(others), [&](const Trait& it) { return &it != &trait; });
        return trait.own_registration()(path, others, body);
    }
    if (is_wanted && !is_wanted(path))
        return;
    const std::vector<std::string> parts = split(path, '/');
    utf::test_suite* suite = &utf::framework::current_auto_test_suite();
    for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
        if (suite->get(parts[i]) == utf::INV_TEST_UNIT_ID)
            suite->add(new utf::test_suite(parts[i], __FILE__, __LINE__));
        suite = &utf::framework::get<utf::test_suite>(suite->get(parts[i]));
    }
    auto* added = new utf::test_case(parts.back(), __FILE__, __LINE__, body);
    suite->add(added);
    for (Trait trait : traits)
        trait.apply(*added);
}

} // namespace mpitcheck::sdk
