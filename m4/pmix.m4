dnl MPITCHECK_PMIX
dnl In a sub-build: sets PMIX_CFLAGS and PMIX_LIBS if this is an Open MPI that links PMIx, as it does from release 5.
dnl The tool uses that very library. The headers are those beside it, or else any that pkg-config knows: some packagers
dnl ship none, and the interface is the same in all releases since 4.2.
AC_DEFUN([MPITCHECK_PMIX], [
AC_MSG_CHECKING([for the tool interface of PMIx])
pmix_library=
AS_IF([test "$MPI_FAMILY" = openmpi],
    [AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[return MPI_Finalize();]])],
        [pmix_library=`ldd ./conftest$EXEEXT | sed -n 's/.*libpmix\.so.* => \(.*\) (.*/\1/p'`])])
AS_IF([test -n "$pmix_library"],
    [pmix_directory=`dirname "$pmix_library"`
     AS_IF([test -f "$pmix_directory/../include/pmix_tool.h"], [PMIX_CFLAGS="-isystem $pmix_directory/../include"],
         [PMIX_CFLAGS=`$PKG_CONFIG --cflags-only-I pmix 2>/dev/null | sed 's/-I/-isystem /g'`])
     PMIX_LIBS="-Wl,$pmix_library"
     kept_cppflags=$CPPFLAGS kept_libs=$LIBS
     CPPFLAGS="$CPPFLAGS $PMIX_CFLAGS" LIBS="$PMIX_LIBS $LIBS"
     AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <pmix_tool.h>]],
             [[return PMIx_Info_load(0, PMIX_DEBUG_STOP_IN_APP, 0, PMIX_BOOL) + PMIx_tool_set_server(0, 0, 0);]])],
         [], [PMIX_CFLAGS= PMIX_LIBS= pmix_library=
              echo "remark=no PMIx for mpir: its headers, of release 4.2 or later, are missing (Debian: libpmix-dev)" >>manifest])
     CPPFLAGS=$kept_cppflags LIBS=$kept_libs])
AC_MSG_RESULT([${pmix_library:-no}])
AC_SUBST([PMIX_CFLAGS])
AC_SUBST([PMIX_LIBS])
])
