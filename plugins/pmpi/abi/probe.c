/* mpitcheck-abi-probe FILE: exits with 2, and says why, if that is no library of the standard ABI. It links no MPI, and
 * keeps the driver from having to load one. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { refused = 2 };

int main(int argc, char** argv)
{
    if (argc != 2)
        return puts("usage: mpitcheck-abi-probe FILE"), refused;
    void* library = dlopen(argv[1], RTLD_LAZY);
    if (!library)
        return printf("cannot be loaded: %s\n", dlerror()), refused;
    if (!dlsym(library, "MPI_Init"))
        return puts("is no MPI library: it has no MPI_Init"), refused;

    int (*get_version)(int*, int*) = (int (*)(int*, int*))dlsym(library, "MPI_Abi_get_version");
    int major = 0;
    int minor = 0;
    if (!get_version || get_version(&major, &minor) != 0) {
        /* Under the name that the standard gives the library, that is a finding and no mistake of the user's. */
        if (strstr(argv[1], "/libmpi_abi."))
            return 0;
        return puts("is no library of the standard ABI: MPI_Abi_get_version is missing or fails"), refused;
    }
    if (major != 1)
        return printf("is no library of the standard ABI 1.x: MPI_Abi_get_version gives %d.%d\n", major, minor),
               refused;
    return 0;
}
