if IN_TARGET
plugin_LTLIBRARIES += plugins/mpit-vars.la
plugins_mpit_vars_la_SOURCES = \
    plugins/mpit-vars/plugin.cpp
plugins_mpit_vars_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_mpit_vars_la_LIBADD = $(PLUGIN_LIBS)
endif
