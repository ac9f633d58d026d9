dnl MPITCHECK_UNWRAP_COMPILERS
dnl Sites often set CXX=mpicxx. The driver must link no MPI, and each wrapper is told to run CXX, so it would run itself.
dnl The wrapper then names the library, unless something else does.
AC_DEFUN([MPITCHECK_UNWRAP_COMPILERS], [
AS_IF([test -n "$CXX" && shown=`$CXX -show 2>/dev/null` && test -n "$shown"],
    [: "${MPICXX:=${CXX%% *}}"
     CXX=${shown%% *}
     AC_MSG_NOTICE([CXX is an MPI wrapper; using its compiler $CXX])])
AS_IF([test -n "$CC" && shown=`$CC -show 2>/dev/null` && test -n "$shown"], [CC=${shown%% *}])
])

dnl MPITCHECK_FIND_TARGETS
dnl At the top of the build tree: finds the MPI libraries, and configures a sub-build for each.
AC_DEFUN([MPITCHECK_FIND_TARGETS], [
source_dir=`cd "$srcdir" && pwd`
AS_MKDIR_P([targets])
printf '%s\n' "$source_dir" >source.path
AC_MSG_NOTICE([looking for MPI libraries])
CXX=$CXX CC=$CC CXXFLAGS=$CXXFLAGS LDFLAGS=$LDFLAGS "$source_dir/m4/find-targets" "$source_dir" "$with_mpi" "$MPICXX" ||
    AC_MSG_ERROR([no MPI library to build for])
TARGETS=`cat targets/.names`

dnl Automake tries dependency tracking in a subdirectory, where ./mpicxx is not found; the compiler is the same.
dnl So does Libtool with `-c -o`, and without that, two sources of one name race for one object file.
eval "set -- $ac_configure_args"
for name in $TARGETS; do
    AC_MSG_NOTICE([configuring targets/$name])
    (cd "targets/$name" &&
        $SHELL ../.source/configure.generated "$[@]" --srcdir=../.source --disable-maintainer-mode \
            --with-target-name="$name" CC="$CC" CXX=./mpicxx lt_cv_prog_compiler_c_o_CXX="$lt_cv_prog_compiler_c_o_CXX" \
            am_cv_CXX_dependencies_compiler_type="$am_cv_CXX_dependencies_compiler_type" >configure.out 2>&1) ||
        { tail -n 5 "targets/$name/configure.out" >&2
          AC_MSG_ERROR([target $name cannot be configured; see targets/$name/config.log]); }
done
AC_SUBST([TARGETS])
])

dnl MPITCHECK_TARGET
dnl In a sub-build: decides on the plugins, and writes the manifest. A plugin that needs more than MPI has a macro of
dnl its own, which ends in MPITCHECK_PLUGIN or MPITCHECK_NO_PLUGIN.
AC_DEFUN([MPITCHECK_TARGET], [
cp library manifest
MPI_WRAPPER=`sed -n 's/^wrapper=//p' library`
MPI_FAMILY=`sed -n 's/^family=//p' library`
MPI_PREFIX=`sed -n 's/^prefix=//p' library`
AC_SUBST([MPI_WRAPPER])
for plugin in mpit-vars mpit-threads mpit-events mpit-explore pmpi spc-counter pml-monitoring; do
    MPITCHECK_PLUGIN([$plugin])
done
MPITCHECK_PLUGIN([mpiuse-replay])
MPITCHECK_IO
MPITCHECK_PLUGIN([mpir])
MPITCHECK_PMIX
MPITCHECK_PLUGIN([msgq])
MPITCHECK_PLUGIN([inventory])
dnl Open MPI 5 claims MPI 3.1 and has these calls of MPI 4.0.
AC_CHECK_DECLS([MPI_Allreduce_init, MPI_Isendrecv, MPI_Psend_init], [], [], [[#include <mpi.h>]])
AC_MSG_CHECKING([whether it can carry the reference provider])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <mpi.h>
                                    #if MPI_VERSION < 4 || !(defined(MPICH_VERSION) || defined(MPI_ABI_VERSION))
                                    #error
                                    #endif]])],
    [carries_provider=yes], [carries_provider=no])
AC_MSG_RESULT([$carries_provider])
])

dnl MPITCHECK_TARGET_CONDITIONALS
dnl Automake wants every conditional to be set on every path, so they cannot stand inside MPITCHECK_TARGET.
AC_DEFUN([MPITCHECK_TARGET_CONDITIONALS], [
AM_CONDITIONAL([MPICH_FAMILY], [test "$MPI_FAMILY" = mpich])
AM_CONDITIONAL([CARRIES_PROVIDER], [test "$carries_provider" = yes])
AM_CONDITIONAL([HAVE_PMIX], [test -n "$PMIX_LIBS"])
AM_CONDITIONAL([HAVE_FORTRAN], [test -n "$TARGET" && test -x ./mpifort])
])

dnl MPITCHECK_PLUGIN(NAME)
AC_DEFUN([MPITCHECK_PLUGIN], [echo "plugin=$1" >>manifest])

dnl MPITCHECK_NO_PLUGIN(NAME, REASON)
AC_DEFUN([MPITCHECK_NO_PLUGIN], [echo "absent=$1: $2" >>manifest])

dnl MPITCHECK_SUMMARY
AC_DEFUN([MPITCHECK_SUMMARY], [
echo
printf '%-14s %-17s %s\n' Target Plugin Built
for name in $TARGETS; do
    printf '%-14s %s\n' "$name" "`sed -n 's/^wrapper=//p' targets/$name/manifest`"
    sed -n -e 's/^plugin=\(.*\)/\1 yes/p' -e 's/^absent=\(@<:@^:@:>@*\):/\1 no:/p' -e 's/^remark=/- /p' "targets/$name/manifest" |
        while read -r plugin state; do printf '%-14s %-17s %s\n' "" "$plugin" "$state"; done
done
cat targets/.left-out
test "$have_libdw" = yes ||
    echo "mpitcheck tool will know the size only of buffers on the heap: libdw is missing (Debian: libdw-dev)"
command -v jq >/dev/null || echo "make check-all will need jq (Debian: jq); make check does not"
])
