if IN_TARGET
target_PROGRAMS += mpitcheck-worker
mpitcheck_worker_SOURCES = \
    $(sdk_sources) \
    harness/worker/boost_bridge.cpp \
    harness/worker/boost_bridge.hpp \
    harness/worker/loaded_library.cpp \
    harness/worker/loaded_library.hpp \
    harness/worker/main.cpp \
    harness/worker/plugins.cpp \
    harness/worker/plugins.hpp \
    harness/worker/runner.cpp \
    harness/worker/runner.hpp \
    harness/worker/standalone.cpp \
    harness/worker/standalone.hpp
mpitcheck_worker_LDFLAGS = -export-dynamic
mpitcheck_worker_LDADD = $(top)/liboptions.la $(top)/libreport.la $(top)/libjudge.la $(top)/libplan.la \
    $(top)/libmodel.la $(BOOST_LIBS) -ldl -lrt

nodist_target_DATA = manifest mpitcheck-abi-placeholder.so

## Preloaded behind another library of the same ABI, it keeps the target's own from being loaded.
CLEANFILES += mpitcheck-abi-placeholder.so
mpitcheck-abi-placeholder.so: Makefile
	$(AM_V_CCLD)$(CC) -shared -Wl,-soname='$(MPI_SONAME)' -x c /dev/null -o $@

INSTALL_LOCAL += install-worker-link
UNINSTALL_LOCAL += uninstall-worker-link
.PHONY: install-worker-link uninstall-worker-link
install-worker-link:
	$(MKDIR_P) '$(DESTDIR)$(bindir)'
	ln -sfr '$(DESTDIR)$(targetdir)/mpitcheck-worker' '$(DESTDIR)$(bindir)/mpitcheck-worker-$(TARGET)'
uninstall-worker-link:
	rm -f '$(DESTDIR)$(bindir)/mpitcheck-worker-$(TARGET)'
endif
