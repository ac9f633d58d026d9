## Carries the top makefile's goals into the sub-builds.
if !IN_TARGET
each_target = for name in $(TARGETS); do $(MAKE) $(AM_MAKEFLAGS) -C targets/$$name

ALL_LOCAL += all-targets
INSTALL_LOCAL += install-targets
UNINSTALL_LOCAL += uninstall-targets
DISTCLEANFILES += source.path
.PHONY: all-targets install-targets uninstall-targets target-fixtures

all-targets: $(noinst_LTLIBRARIES) $(noinst_PROGRAMS)
	@+$(each_target) all && ln -sf targets/$$name/mpitcheck-worker mpitcheck-worker-$$name || exit; done

target-fixtures: all
	@+$(each_target) test-programs || exit; done

install-targets:
	@+$(each_target) install || exit; done

uninstall-targets:
	@+$(each_target) uninstall || exit; done

clean-local:
	@+$(each_target) clean && rm -f mpitcheck-worker-$$name || exit; done
	rm -rf check-logs

distclean-local: clean-local
	rm -rf targets
endif
