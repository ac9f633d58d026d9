dnl MPITCHECK_LIBRARIES
dnl Finds the libraries that need no MPI, and names the package of every one that is missing.
AC_DEFUN([MPITCHECK_LIBRARIES], [
missing_packages=
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing (Debian and conda-forge: pkg-config)])])
PKG_CHECK_MODULES([FMT], [fmt >= 8], [], [_MPITCHECK_LACKS([libfmt-dev], [fmt])])
PKG_CHECK_MODULES([PUGIXML], [pugixml], [], [_MPITCHECK_LACKS([libpugixml-dev], [pugixml])])
PKG_CHECK_MODULES([TOML], [tomlplusplus >= 3], [], [_MPITCHECK_HEADER([toml++/toml.h], [libtomlplusplus-dev], [tomlplusplus])])
dnl Only `mpitcheck tool` uses it, for the sizes of a tool's variables.
PKG_CHECK_MODULES([LIBDW], [libdw], [have_libdw=yes], [have_libdw=no])
AM_CONDITIONAL([HAVE_LIBDW], [test "$have_libdw" = yes])
AC_SUBST([BOOST_LIBS], [-lboost_unit_test_framework])

AS_IF([test -z "$TARGET"], [
    AC_MSG_CHECKING([whether $CXX has C++20])
    saved_flags=$CXXFLAGS
    CXXFLAGS="$CXXFLAGS -std=c++20"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <latch>
                                        std::latch latch(1);]])],
        [AC_MSG_RESULT([yes])],
        [AC_MSG_ERROR([no; it takes GCC 11 or later (Debian: g++, conda-forge: cxx-compiler)])])
    CXXFLAGS=$saved_flags
    _MPITCHECK_HEADER([CLI/CLI.hpp], [libcli11-dev], [cli11])
    _MPITCHECK_HEADER([nlohmann/json.hpp], [nlohmann-json3-dev], [nlohmann_json])
    AC_MSG_CHECKING([for the shared Boost.Test library])
    saved_libs=$LIBS
    LIBS="$LIBS $BOOST_LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <boost/version.hpp>
                                      #if BOOST_VERSION < 107100 || !__has_include(<boost/test/unit_test.hpp>)
                                      #error
                                      #endif]])],
        [AC_MSG_RESULT([yes])],
        [AC_MSG_RESULT([no])
         AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <boost/version.hpp>
                                             static_assert(BOOST_VERSION < 107100, "");]])],
             [AC_MSG_ERROR([this Boost is older than 1.71. Put a newer one into CPPFLAGS and LDFLAGS, or see
    "Without root" in docs/installing.md])])
         _MPITCHECK_LACKS([libboost-test-dev], [libboost-devel])])
    LIBS=$saved_libs
])
AS_IF([test -n "$missing_packages"], [AC_MSG_ERROR([libraries are missing. Install these packages:
    Debian:     $missing_packages
    conda-forge:$missing_conda])])
])

dnl _MPITCHECK_LACKS(DEBIAN-PACKAGE, CONDA-PACKAGE)
AC_DEFUN([_MPITCHECK_LACKS], [missing_packages="$missing_packages $1" missing_conda="$missing_conda $2"])

dnl _MPITCHECK_HEADER(HEADER, DEBIAN-PACKAGE, CONDA-PACKAGE)
dnl Only looks for the file: compiling these headers takes seconds each.
AC_DEFUN([_MPITCHECK_HEADER], [
AC_MSG_CHECKING([for $1])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#if !__has_include(<$1>)
                                    #error
                                    #endif]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     _MPITCHECK_LACKS([$2], [$3])])
])
