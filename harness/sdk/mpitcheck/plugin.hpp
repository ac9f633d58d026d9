// The one header that a plugin needs. Its names are in namespace mpitcheck::sdk.
#pragma once

#ifndef BOOST_TEST_DYN_LINK
#define BOOST_TEST_DYN_LINK
#endif
#include <boost/test/unit_test.hpp>

#include <mpitcheck/buffer.hpp>
#include <mpitcheck/check.hpp>
#include <mpitcheck/decorators.hpp>
#include <mpitcheck/handles.hpp>
#include <mpitcheck/inventory.hpp>
#include <mpitcheck/mpi.hpp>
#include <mpitcheck/narrowing.hpp>
#include <mpitcheck/ranks.hpp>
#include <mpitcheck/stamp.hpp>
