/* The smallest host: `host PACK STEP...`. It sees what Java and C# cannot, such as the signal handlers. */
#define _GNU_SOURCE
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "start.h"

#ifdef _WIN32
#include <windows.h>
#define dlopen(path, flags) LoadLibraryExA(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH)
#define dlsym GetProcAddress

static char *setting(const char *name) {
    static char values[8][4096];
    static int used;
    wchar_t wide_name[64];
    mbstowcs(wide_name, name, 64);
    const wchar_t *value = _wgetenv(wide_name);
    return value && WideCharToMultiByte(CP_UTF8, 0, value, -1, values[used % 8], 4096, 0, 0) ? values[used++ % 8] : NULL;
}

static void print_system_state(void) {
    for (const char *variable = GetEnvironmentStringsA(); *variable; variable += strlen(variable) + 1) {
        printf(" %s", variable);
    }
    void (*handler)(int) = signal(SIGINT, SIG_DFL);
    signal(SIGINT, handler);
    printf(" %p %u", (void *)handler, GetErrorMode());
}
#else
#include <dlfcn.h>
#define setting getenv

extern char **environ;

static void print_system_state(void) {
    printf(" %p", (void *)environ);
    for (char **variable = environ; *variable; variable++) printf(" %s", *variable);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf(" %p", (void *)action.sa_handler);
    }
}
#endif

static const ct_table *ct;

static void stop(const char *problem) {
    puts(problem);
    exit(1);
}

static int32_t read_pack(void *file, void *buffer, int32_t capacity) {
    return (int32_t)fread(buffer, 1, (size_t)capacity, file);
}

static ct_value call(const char *name, int count, const ct_value *arguments) {
    ct_function function;
    ct_value result;
    if (ct->lookup(name, NULL, &function) || ct->call(function, arguments, count, &result)) stop(ct->last_error());
    return result;
}

static ct_value number(int64_t value) { return (ct_value){.kind = CT_VALUE_INT, .integer = value}; }

static void print_sum(ct_value tensor) {
    ct_value sum = call("Tensor.sum", 1, &tensor), item = call("Tensor.item", 1, &sum);
    printf("%g\n", item.kind == CT_VALUE_FLOAT ? item.real : (double)item.integer);
}

static void print_state(void) {
    printf("%s", setlocale(LC_ALL, NULL));
    print_system_state();
    puts("");
}

/* As another library would: globally, and with no thought for ctensor. */
static void run_other_python(const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (!library) stop("the other Python did not load");
    ((void (*)(int))dlsym(library, "Py_InitializeEx"))(0);
    ((int (*)(const char *))dlsym(library, "PyRun_SimpleString"))(
        "import math, sys; print(sys.version.split()[0], math.isqrt(49), flush=True)");
    ((void *(*)(void))dlsym(library, "PyEval_SaveThread"))();
}

int main(int count, char **arguments) {
    setvbuf(stdout, NULL, _IONBF, 0);
    ct_host host = {"host", "none", "the pack", setting, read_pack, fopen(arguments[1], "rb")};
    ct_message problem;
    for (char **step = arguments + 2; step < arguments + count; step++) {
        if (!strcmp(*step, "start")) {
            if (!(ct = ct_start(&host, &problem))) stop(problem.text);
        } else if (!strcmp(*step, "unpack")) {
            if (!ct_unpack(&host, &problem)) stop(problem.text);
        } else if (!strcmp(*step, "sum")) {
            print_sum(call("arange", 1, (ct_value[]){number(4)}));
        } else if (!strcmp(*step, "numpy")) {
            ct_value square = call("ones", 2, (ct_value[]){number(100), number(100)});
            print_sum(call("Tensor.matmul", 2, (ct_value[]){square, square}));
            print_sum(call("randperm", 1, (ct_value[]){number(5)}));
        } else if (!strcmp(*step, "state")) {
            print_state();
        } else if (!strcmp(*step, "wait")) {
            puts("waiting");
            getchar();
        } else {
            run_other_python(*step);
        }
    }
    return 0;
}
