EXTRA_DIST += plugins/pmpi/abi/probe.c

if IN_TARGET
plugins_pmpi_la_SOURCES += \
    plugins/pmpi/abi/handles.cpp \
    plugins/pmpi/abi/queries.cpp \
    plugins/pmpi/abi/twins.cpp

.PHONY: install-abi uninstall-abi
if STANDARD_ABI
## For --abi-library; see harness/launch/abi.cpp. It may not link MPI, as Libtool's links here would.
abi_files = mpitcheck-abi-probe
ALL_LOCAL += $(abi_files)
CLEANFILES += $(abi_files)
mpitcheck-abi-probe: plugins/pmpi/abi/probe.c
	$(AM_V_CCLD)$(CC) $(AM_CFLAGS) $(CFLAGS) $(srcdir)/plugins/pmpi/abi/probe.c $(LDFLAGS) -ldl -o $@

## The targets that share this build are only a manifest each.
each_borrower = for name in `cd .. && grep -lxF 'build=$(TARGET)' */manifest | sed 's|/.*||'`; do
INSTALL_LOCAL += install-abi
UNINSTALL_LOCAL += uninstall-abi
install-abi:
	$(MKDIR_P) '$(DESTDIR)$(targetdir)'
	$(INSTALL_PROGRAM) $(abi_files) '$(DESTDIR)$(targetdir)'
	$(each_borrower) $(INSTALL_DATA) -D ../$$name/manifest '$(DESTDIR)$(pkglibdir)'/$$name/manifest || exit; done
uninstall-abi:
	for file in $(abi_files); do rm -f '$(DESTDIR)$(targetdir)'/$$file; done
	$(each_borrower) rm -f '$(DESTDIR)$(pkglibdir)'/$$name/manifest; done
endif
endif
