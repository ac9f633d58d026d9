if !IN_TARGET
noinst_LTLIBRARIES += liblaunch.la
liblaunch_la_SOURCES = \
    harness/launch/abi.cpp \
    harness/launch/abi.hpp \
    harness/launch/describe.cpp \
    harness/launch/describe.hpp \
    harness/launch/supervisor.cpp \
    harness/launch/supervisor.hpp \
    harness/launch/turn_taking.cpp \
    harness/launch/turn_taking.hpp \
    harness/launch/launcher.cpp \
    harness/launch/launcher.hpp \
    harness/launch/process.cpp \
    harness/launch/process.hpp
endif
