if !IN_TARGET
## bash-completion looks for a file with the command's name.
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = harness/cli/completion/mpitcheck

bin_PROGRAMS += mpitcheck
mpitcheck_SOURCES = \
    harness/cli/baseline.cpp \
    harness/cli/bug_files.cpp \
    harness/cli/bug_files.hpp \
    harness/cli/commands.hpp \
    harness/cli/diff.cpp \
    harness/cli/doctor.cpp \
    harness/cli/enquire.cpp \
    harness/cli/enquire.hpp \
    harness/cli/explain.cpp \
    harness/cli/explore.cpp \
    harness/cli/good_run.cpp \
    harness/cli/good_run.hpp \
    harness/cli/list.cpp \
    harness/cli/main.cpp \
    harness/cli/profile.cpp \
    harness/cli/replay.cpp \
    harness/cli/replay_summary.cpp \
    harness/cli/replay_summary.hpp \
    harness/cli/reproducers.cpp \
    harness/cli/reproducers.hpp \
    harness/cli/rerun.cpp \
    harness/cli/rerun.hpp \
    harness/cli/run.cpp \
    harness/cli/run.hpp \
    harness/cli/stored_profile.cpp \
    harness/cli/stored_profile.hpp \
    harness/cli/summarize.cpp \
    harness/cli/tool/checks.hpp \
    harness/cli/tool/collector.cpp \
    harness/cli/tool/command.cpp \
    harness/cli/tool/json.cpp \
    harness/cli/tool/library_faults.cpp \
    harness/cli/tool/library_faults.hpp \
    harness/cli/tool/mpit_check.cpp \
    harness/cli/tool/pmpi_check.cpp \
    harness/cli/tool/pmpi_verdict.cpp \
    harness/cli/tool/pmpi_verdict.hpp \
    harness/cli/tool/report.cpp \
    harness/cli/tool/verdict.hpp \
    harness/cli/tool/watch_logs.cpp \
    harness/cli/tool/watch_logs.hpp \
    harness/cli/tool/watched_runs.cpp \
    harness/cli/tool/watched_runs.hpp \
    harness/cli/vars.cpp
mpitcheck_LDADD = libschedule.la libreproduce.la libsteps.la
mpitcheck_LDADD += liboptions.la libreport.la libjudge.la liblaunch.la libprofilefiles.la libtraffic.la libplan.la libmodel.la
mpitcheck_LDADD += libmpiuse.la
endif
