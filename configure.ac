AC_PREREQ([2.69])
AC_INIT([mpitcheck], [0.1.0])
AC_CONFIG_SRCDIR([harness/model/case.hpp])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects nostdinc tar-pax -Wall -Wno-portability])
AM_MAINTAINER_MODE([enable])
AM_SILENT_RULES([yes])
AUTOCONF='$(SHELL) $(top_srcdir)/autogen.sh --autoconf'

dnl This script configures the top of the build tree, which needs no MPI, and then runs itself once for each target,
dnl in targets/NAME, with that library's wrapper as the compiler.
AC_ARG_VAR([MPICXX], [the C++ compiler wrapper of the one MPI library to build for])
AC_ARG_WITH([mpi],
    [AS_HELP_STRING([--with-mpi=NAME=PATH,...],
        [the MPI libraries to build for, each by its prefix, its C++ wrapper or its libmpi_abi @<:@all on PATH@:>@])])
AC_ARG_WITH([fortran],
    [AS_HELP_STRING([--with-fortran=NAME=COMPILER,...],
        [the Fortran compiler that can read the modules of the target NAME @<:@FC, or gfortran@:>@])])
export with_fortran
AC_ARG_WITH([target-name], [AS_HELP_STRING([--with-target-name=NAME], [internal: configure the sub-build of a target])])
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers], [build with AddressSanitizer and UndefinedBehaviorSanitizer])])
AC_SUBST([TARGET], [$with_target_name])
AM_CONDITIONAL([IN_TARGET], [test -n "$TARGET"])

dnl Function names are all that backtraces need, and nothing here gains from more optimization than this.
: "${CXXFLAGS=-O1 -g1}" "${CFLAGS=-O1 -g1}"
AS_IF([test -z "$TARGET"], [MPITCHECK_UNWRAP_COMPILERS])
AC_PROG_CC
AC_PROG_CXX
AC_LANG([C++])
AM_PROG_AR
LT_INIT([disable-static pic-only])
PKG_PROG_PKG_CONFIG

WARNING_FLAGS="-Wall -Wextra -Wshadow -Wno-missing-field-initializers"
AS_IF([test "$enable_werror" = yes], [WARNING_FLAGS="$WARNING_FLAGS -Werror"])
AC_SUBST([WARNING_FLAGS])
AS_IF([test "$enable_sanitizers" = yes], [SANITIZER_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all"])
AC_SUBST([SANITIZER_FLAGS])

MPITCHECK_LIBRARIES
AS_IF([test -n "$TARGET"], [MPITCHECK_TARGET], [MPITCHECK_FIND_TARGETS])
MPITCHECK_TARGET_CONDITIONALS
AS_IF([test -n "$TARGET"], [MPI_SONAME=`sed -n 's/^soname=//p' library`])
AC_SUBST([MPI_SONAME])
AM_CONDITIONAL([STANDARD_ABI], [test "${MPI_SONAME%%.*}" = libmpi_abi])
MPITCHECK_IO_OPTIONS
MPITCHECK_IO_CONDITIONALS

dnl Libtool links C++ modules without the compiler's own libraries, and some are preloaded into plain programs.
AS_IF([test "$enable_sanitizers" = yes], [LIBS="-lasan -lubsan $LIBS"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AS_IF([test -z "$TARGET"], [MPITCHECK_SUMMARY
    grep '^build=' targets/*/manifest /dev/null | sed 's|^targets/\(.*\)/manifest:build=|\1 shares the build of |'])
