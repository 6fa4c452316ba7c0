#define _GNU_SOURCE
#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/* Gives 0, or the number of the error. */
static int spawn(char *const arguments[], int output, pid_t *child) {
    posix_spawn_file_actions_t streams;
    int error = posix_spawn_file_actions_init(&streams);
    if (error) return error;
    error = posix_spawn_file_actions_adddup2(&streams, output, STDOUT_FILENO);
    if (!error) error = posix_spawn_file_actions_adddup2(&streams, output, STDERR_FILENO);
    if (!error) error = posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error) error = posix_spawnp(child, arguments[0], &streams, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&streams);
    return error;
}

static char *read_all(int input, size_t *length) {
    char *all = NULL, piece[4096];
    FILE *memory = open_memstream(&all, length);
    if (!memory) return NULL;
    for (ssize_t count; (count = read(input, piece, sizeof piece)) > 0 || (count < 0 && errno == EINTR);) {
        if (count > 0) fwrite(piece, 1, (size_t)count, memory);
    }
    fclose(memory);
    return all;
}

char *child_output(char *const arguments[], size_t *length) {
    int ends[2];
    pid_t child;
    if (pipe(ends)) return NULL;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    int error = spawn(arguments, ends[1], &child);
    close(ends[1]);
    char *output = error ? NULL : read_all(ends[0], length);
    close(ends[0]);
    while (!error && waitpid(child, NULL, 0) < 0 && errno == EINTR) {}
    errno = error ? error : ENOMEM;
    return output;
}
