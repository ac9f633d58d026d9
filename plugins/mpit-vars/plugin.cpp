#include <mpitcheck/stamp.hpp>

MPITCHECK_PLUGIN("mpit-vars");
