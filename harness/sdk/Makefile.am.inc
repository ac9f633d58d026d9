header_probe = \
    harness/sdk/constants.txt \
    harness/sdk/probe-header \
    harness/sdk/probe-header.awk
EXTRA_DIST += $(header_probe) harness/sdk/mpitcheck.pc.in

## These are part of the worker, which exports them to its plugins.
sdk_sources = \
    harness/sdk/buffer.cpp \
    harness/sdk/check.cpp \
    harness/sdk/classes.cpp \
    harness/sdk/context.cpp \
    harness/sdk/context.hpp \
    harness/sdk/data.cpp \
    harness/sdk/datatypes.hpp \
    harness/sdk/decorators.cpp \
    harness/sdk/crash_handler.cpp \
    harness/sdk/crash_handler.hpp \
    harness/sdk/journal.cpp \
    harness/sdk/journal.hpp \
    harness/sdk/death_record.cpp \
    harness/sdk/death_record.hpp \
    harness/sdk/evidence.cpp \
    harness/sdk/file_barrier.hpp \
    harness/sdk/lock_watch.cpp \
    harness/sdk/lock_watch.hpp \
    harness/sdk/narrowing.cpp \
    harness/sdk/own_job.cpp \
    harness/sdk/ranks.cpp \
    harness/sdk/registry.hpp \
    harness/sdk/reply.cpp \
    harness/sdk/reply.hpp \
    harness/sdk/stop_point.cpp \
    harness/sdk/stop_point.hpp \
    harness/sdk/tool_events.cpp \
    harness/sdk/tool_handles.cpp \
    harness/sdk/tool_inventory.cpp \
    harness/sdk/tool_objects.cpp \
    harness/sdk/trace.cpp \
    harness/sdk/trail.cpp \
    harness/sdk/trail.hpp

if IN_TARGET
AM_CPPFLAGS += -I$(srcdir)/harness/sdk -Iinclude -DOMPI_SKIP_MPICXX=1 -DMPICH_SKIP_MPICXX=1

## Each target installs its own copy, beside the header that is generated from its mpi.h.
sdkdir = $(targetdir)/include/mpitcheck
sdk_HEADERS = \
    harness/sdk/mpitcheck/buffer.hpp \
    harness/sdk/mpitcheck/check.hpp \
    harness/sdk/mpitcheck/data.hpp \
    harness/sdk/mpitcheck/decorators.hpp \
    harness/sdk/mpitcheck/evidence.hpp \
    harness/sdk/mpitcheck/format.hpp \
    harness/sdk/mpitcheck/handles.hpp \
    harness/sdk/mpitcheck/inventory.hpp \
    harness/sdk/mpitcheck/header_facts.hpp \
    harness/sdk/mpitcheck/mpi.hpp \
    harness/sdk/mpitcheck/narrowing.hpp \
    harness/sdk/mpitcheck/own_job.hpp \
    harness/sdk/mpitcheck/plugin.hpp \
    harness/sdk/mpitcheck/ranks.hpp \
    harness/sdk/mpitcheck/stamp.hpp
nodist_sdk_HEADERS = include/mpitcheck/mpi-calls.hpp

target_LTLIBRARIES += header-facts.la
nodist_header_facts_la_SOURCES = header-facts.cpp
header_facts_la_LDFLAGS = $(MODULE_LDFLAGS)

BUILT_SOURCES += include/mpitcheck/mpi-calls.hpp header-facts.cpp
CLEANFILES += $(BUILT_SOURCES) mpitcheck-$(TARGET)-uninstalled.pc

## Probed by every make, since the library may have been updated, but replaced only when it differs.
probe_header = $(MKDIR_P) $(@D) && $(srcdir)/harness/sdk/probe-header $$what $(CXX) $(CPPFLAGS) >$@.new && \
    if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
.PHONY: probe-again
include/mpitcheck/mpi-calls.hpp: probe-again
	@what=calls; $(probe_header)
header-facts.cpp: probe-again
	@what=facts; $(probe_header)

fill_pc = sed -e 's|%target%|$(TARGET)|' -e 's|%version%|$(PACKAGE_VERSION)|' -e 's|%wrapper%|$(MPI_WRAPPER)|' \
    -e 's|%cflags%|$(CPPFLAGS) $(FMT_CFLAGS)|' -e 's|%libs%|$(LDFLAGS) $(PLUGIN_LIBS)|' $(srcdir)/harness/sdk/mpitcheck.pc.in
ALL_LOCAL += mpitcheck-$(TARGET)-uninstalled.pc
mpitcheck-$(TARGET)-uninstalled.pc: harness/sdk/mpitcheck.pc.in Makefile
	$(AM_V_GEN)$(fill_pc) -e 's|%includes%|-I$${pcfiledir}/$(srcdir)/harness/sdk -I$${pcfiledir}/include|' >$@

installed_pc = $(DESTDIR)$(libdir)/pkgconfig/mpitcheck-$(TARGET).pc
INSTALL_LOCAL += install-pc
UNINSTALL_LOCAL += uninstall-pc
.PHONY: install-pc uninstall-pc
install-pc:
	$(MKDIR_P) '$(DESTDIR)$(libdir)/pkgconfig'
	$(fill_pc) -e 's|%includes%|-I$${pcfiledir}/../$(PACKAGE)/$(TARGET)/include|' >'$(installed_pc)'
uninstall-pc:
	rm -f '$(installed_pc)'
endif
