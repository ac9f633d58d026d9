// `mpitcheck run --subject` narrows a run to the variables, categories and event types of some names. Sweeps then leave
// the others out, and only checks about the named ones count. A case that sweeps what inventory.hpp lists needs nothing
// of this file.
#pragma once

#include <string>
#include <vector>

#include <boost/core/noncopyable.hpp>

namespace mpitcheck::sdk {

/// True for every name, unless the run is narrowed.
bool is_asked_for(const std::string& name);
/// Skips the case in a run that is narrowed to other names than these.
void skip_unless_asked_for(const std::vector<std::string>& names);

/// While this lives, this thread's checks are about the variables of these names, whatever their subject is.
class Concerning : boost::noncopyable {
public:
    explicit Concerning(const std::vector<std::string>& names);
    ~Concerning();

private:
    std::vector<std::string> asked_for_;
    const std::vector<std::string>* before_;
};

/// While this lives, this thread's sweeps leave nothing out: for gathering what a check of one entry needs of the
/// others.
class Unnarrowed : boost::noncopyable {
public:
    Unnarrowed();
    ~Unnarrowed();

private:
    bool before_;
};

} // namespace mpitcheck::sdk
