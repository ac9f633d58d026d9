## Whole folders, so that a new suite, rule file or baseline needs no line here.
EXTRA_DIST += suites fixtures/reproducers

if !IN_TARGET
INSTALL_LOCAL += install-suites
UNINSTALL_LOCAL += uninstall-suites
.PHONY: install-suites uninstall-suites
install-suites:
	cd $(srcdir) && for file in suites/*.t* suites/*/*.t* fixtures/reproducers/* examples/*; do \
	    test ! -f $$file || $(INSTALL_DATA) -D $$file '$(DESTDIR)$(pkgdatadir)'/$$file || exit; \
	done
uninstall-suites:
	rm -rf '$(DESTDIR)$(pkgdatadir)/suites' '$(DESTDIR)$(pkgdatadir)/fixtures' '$(DESTDIR)$(pkgdatadir)/examples'
endif
