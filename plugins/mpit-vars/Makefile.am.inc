if IN_TARGET
plugin_LTLIBRARIES += plugins/mpit-vars.la
plugins_mpit_vars_la_SOURCES = \
    plugins/mpit-vars/plugin.cpp \
    plugins/mpit-vars/binding.cpp \
    plugins/mpit-vars/categories.cpp \
    plugins/mpit-vars/constants.cpp \
    plugins/mpit-vars/cvar_writing.cpp \
    plugins/mpit-vars/cvars.cpp \
    plugins/mpit-vars/enums.cpp \
    plugins/mpit-vars/inside_finalize.cpp \
    plugins/mpit-vars/kept_arguments.cpp \
    plugins/mpit-vars/leaks.cpp \
    plugins/mpit-vars/lifetimes.cpp \
    plugins/mpit-vars/misuse.cpp \
    plugins/mpit-vars/named.cpp \
    plugins/mpit-vars/orders.cpp \
    plugins/mpit-vars/pvar_classes.cpp \
    plugins/mpit-vars/pvar_movement.cpp \
    plugins/mpit-vars/pvar_switching.cpp \
    plugins/mpit-vars/pvar_trial.hpp \
    plugins/mpit-vars/pvar_writing.cpp \
    plugins/mpit-vars/refusals.cpp \
    plugins/mpit-vars/strings.cpp
plugins_mpit_vars_la_LDFLAGS = $(MODULE_LDFLAGS)
plugins_mpit_vars_la_LIBADD = libactivity.la $(PLUGIN_LIBS)
endif
