#include "harness/caselib/workloads/meter.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <cstring>

namespace mpitcheck::workloads {
namespace {

using namespace sdk;

template <class Stored, class Number>
std::vector<Number> convert(const std::vector<std::uint64_t>& buffer, int count)
{
    std::vector<Stored> stored(count);
    std::memcpy(stored.data(), buffer.data(), stored.size() * sizeof(Stored));
    return {stored.begin(), stored.end()};
}

} // namespace

std::map<std::string, Pvar> available_pvars()
{
    std::map<std::string, Pvar> found;
    for (const Pvar& pvar : pvars())
        if (pvar.var_class == MPI_T_PVAR_CLASS_TIMER || !found.contains(pvar.name))
            found[pvar.name] = pvar;
    return found;
}

Meter::Meter()
{
    require_success(MPI_T_pvar_session_create(&session_));
}

Meter::~Meter()
{
    const Unjudged unjudged;
    for (auto& [key, bound] : handles_)
        MPI_T_pvar_handle_free(session_, &bound.handle);
    MPI_T_pvar_session_free(&session_);
}

void Meter::add(const std::string& key, const Pvar& pvar)
{
    Handle bound{.type = pvar.datatype};
    require_success(MPI_T_pvar_handle_alloc(session_, pvar.index, &world_, &bound.handle, &bound.count));
    handles_[key] = bound;
    if (!pvar.continuous)
        require_success(MPI_T_pvar_start(session_, bound.handle));
    if (bound.count < 1) {
        fail("at least one value", "none", key);
        abandon();
    }
}

template <class Number>
std::vector<Number> Meter::read_as(const std::string& key) const
{
    const Handle& bound = handles_.at(key);
    std::vector<std::uint64_t> buffer(bound.count);
    require_success(MPI_T_pvar_read(session_, bound.handle, buffer.data()));
    if (bound.type == MPI_UNSIGNED)
        return convert<unsigned, Number>(buffer, bound.count);
    if (bound.type == MPI_UNSIGNED_LONG)
        return convert<unsigned long, Number>(buffer, bound.count);
    if (bound.type == MPI_UNSIGNED_LONG_LONG)
        return convert<unsigned long long, Number>(buffer, bound.count);
    if (bound.type == MPI_DOUBLE)
        return convert<double, Number>(buffer, bound.count);
    skip(key + " has a datatype that no counter may have");
}

std::vector<std::uint64_t> Meter::read_all(const std::string& key) const
{
    return read_as<std::uint64_t>(key);
}

double Meter::read_real(const std::string& key) const
{
    return read_as<double>(key).at(0);
}

OwnWorld::OwnWorld()
{
    int provided = 0, size = 0;
    require_success(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    require_success(MPI_Init(nullptr, nullptr));
    open_ = true;
    require_success(MPI_Comm_size(MPI_COMM_WORLD, &size));
    if (size != rank_count())
        cannot_judge(fmt::format("the launcher started {} ranks, but MPI_COMM_WORLD has {}", rank_count(), size));
}

OwnWorld::~OwnWorld()
{
    const Unjudged unjudged;
    close();
}

void OwnWorld::close()
{
    if (!open_)
        return;
    open_ = false;
    MPI_T_finalize();
    MPI_Finalize();
}

} // namespace mpitcheck::workloads
