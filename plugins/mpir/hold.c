// mpir-hold COMMAND...: becomes COMMAND once it has read a line, so that a debugger can attach before that begins.
#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char** argv)
{
    if (argc < 2) {
        fputs("usage: mpir-hold COMMAND...\n", stderr);
        return 2;
    }
    // Yama lets a process be traced only by its ancestors, and the debugger is another child of the parent.
    prctl(PR_SET_PTRACER, getppid());
    puts("ready");
    fflush(stdout);
    if (getchar() == EOF)
        return 1;
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(argv[1], argv + 1);
    perror(argv[1]);
    return 127;
}
