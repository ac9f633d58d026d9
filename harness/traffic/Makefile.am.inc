if !IN_TARGET
noinst_LTLIBRARIES += libtraffic.la
libtraffic_la_SOURCES = \
    harness/traffic/matrix.cpp \
    harness/traffic/matrix.hpp \
    harness/traffic/monitoring_names.hpp \
    harness/traffic/prof_file.cpp \
    harness/traffic/prof_file.hpp \
    harness/traffic/profiler_settings.hpp

noinst_LTLIBRARIES += libprofilefiles.la
libprofilefiles_la_SOURCES = \
    harness/traffic/census.cpp \
    harness/traffic/census.hpp \
    harness/traffic/log_files.cpp \
    harness/traffic/log_files.hpp \
    harness/traffic/profile_files.cpp \
    harness/traffic/profile_files.hpp \
    harness/traffic/spool.cpp \
    harness/traffic/spool.hpp \
    harness/traffic/step_merger.cpp \
    harness/traffic/step_merger.hpp

noinst_LTLIBRARIES += libmpiuse.la
libmpiuse_la_SOURCES = \
    harness/traffic/log.cpp \
    harness/traffic/log.hpp \
    harness/traffic/log_remarks.hpp \
    harness/traffic/log_rows.cpp \
    harness/traffic/log_rows.hpp \
    harness/traffic/request_table.cpp \
    harness/traffic/request_table.hpp \
    harness/traffic/schedule.cpp \
    harness/traffic/schedule.hpp
libmpiuse_la_LIBADD = $(FMT_LIBS)
endif
