## What the plugins for the standard have in common.
if IN_TARGET
noinst_LTLIBRARIES += plugins/libshared.la
plugins_libshared_la_SOURCES = \
    plugins/shared/area_cases.cpp \
    plugins/shared/area_cases.hpp \
    plugins/shared/constants.cpp \
    plugins/shared/constants.hpp \
    plugins/shared/misuse.hpp \
    plugins/shared/phases.cpp \
    plugins/shared/phases.hpp
endif
