if !IN_TARGET
noinst_LTLIBRARIES += libtraffic.la
libtraffic_la_SOURCES = \
    harness/traffic/matrix.cpp \
    harness/traffic/matrix.hpp \
    harness/traffic/monitoring_names.hpp

noinst_LTLIBRARIES += libprofilefiles.la
libprofilefiles_la_SOURCES = \
    harness/traffic/census.cpp \
    harness/traffic/census.hpp \
    harness/traffic/profile_files.cpp \
    harness/traffic/profile_files.hpp
endif
