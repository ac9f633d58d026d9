if IN_TARGET
plugin_LTLIBRARIES += plugins/mpit-explore.la
plugins_mpit_explore_la_SOURCES = \
    plugins/mpit-explore/callbacks.cpp \
    plugins/mpit-explore/callbacks.hpp \
    plugins/mpit-explore/cvars.cpp \
    plugins/mpit-explore/events.cpp \
    plugins/mpit-explore/lifecycle.cpp \
    plugins/mpit-explore/model.cpp \
    plugins/mpit-explore/model.hpp \
    plugins/mpit-explore/plugin.cpp \
    plugins/mpit-explore/pvar_changes.cpp \
    plugins/mpit-explore/pvar_values.cpp \
    plugins/mpit-explore/pvars.cpp \
    plugins/mpit-explore/pvars.hpp \
    plugins/mpit-explore/queries.cpp \
    plugins/mpit-explore/traffic.cpp
plugins_mpit_explore_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_mpit_explore_la_LIBADD = libworkloads.la $(top)/libsteps.la $(PLUGIN_LIBS)
endif
