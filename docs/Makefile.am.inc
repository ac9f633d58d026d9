if !IN_TARGET
dist_man_MANS = docs/mpitcheck.1

INSTALL_LOCAL += install-manual
UNINSTALL_LOCAL += uninstall-manual
.PHONY: install-manual uninstall-manual
## Laid out as in the source, so that its links hold.
install-manual: install-suites
	cd $(srcdir) && for file in README.md NEWS.md docs/*.md docs/*.png; do \
	    $(INSTALL_DATA) -D $$file '$(DESTDIR)$(docdir)'/$$file || exit; \
	done
	for name in suites examples fixtures; do \
	    ln -sfnr '$(DESTDIR)$(pkgdatadir)'/$$name '$(DESTDIR)$(docdir)'/$$name || exit; \
	done
uninstall-manual:
	cd '$(DESTDIR)$(docdir)' 2>/dev/null && rm -rf README.md NEWS.md docs suites examples fixtures || :
endif
