EXTRA_DIST += plugins/pmpi/fortran.F90

if IN_TARGET
plugin_LTLIBRARIES += plugins/pmpi.la
plugins_pmpi_la_SOURCES = \
    plugins/pmpi/plugin.cpp \
    plugins/pmpi/behaviour.cpp \
    plugins/pmpi/fortran.cpp \
    plugins/pmpi/interceptor.hpp
plugins_pmpi_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_pmpi_la_LIBADD = plugins/libshared.la $(PLUGIN_LIBS)

pmpidir = $(plugindir)/pmpi
pmpi_LTLIBRARIES = plugins/pmpi/interceptor.la
plugins_pmpi_interceptor_la_SOURCES = plugins/pmpi/interceptor.cpp
plugins_pmpi_interceptor_la_LDFLAGS = $(MODULE_LDFLAGS)

.PHONY: install-fortran-probes uninstall-fortran-probes
if HAVE_FORTRAN
## What does not build is for the plugin to judge, so it leaves its log and no error.
ALL_LOCAL += plugins/pmpi/fortran/built
plugins/pmpi/fortran/built: plugins/pmpi/fortran.F90
	$(AM_V_GEN)rm -rf $(@D) && $(MKDIR_P) $(@D) && for method in 1:mpif_h 2:mpi 3:mpi_f08; do \
	    for form in PLAIN:plain SHIFTED:shifted; do \
	        module=$(@D)/$${method#*:}-$${form#*:}.so; \
	        ./mpifort -shared -fPIC -w -DMETHOD=$${method%:*} -D$${form%:*} -Wl,--no-undefined \
	            $(srcdir)/plugins/pmpi/fortran.F90 -o $$module >$$module.log 2>&1 || rm -f $$module; \
	    done; \
	done && touch $@
CLEANFILES += plugins/pmpi/fortran/*

INSTALL_LOCAL += install-fortran-probes
UNINSTALL_LOCAL += uninstall-fortran-probes
install-fortran-probes:
	$(MKDIR_P) '$(DESTDIR)$(pmpidir)/fortran'
	$(INSTALL_DATA) plugins/pmpi/fortran/*.so* '$(DESTDIR)$(pmpidir)/fortran'
uninstall-fortran-probes:
	rm -rf '$(DESTDIR)$(pmpidir)/fortran'
endif
endif
