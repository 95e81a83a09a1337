/* Asks addr2line, of binutils, which comes with the compiler. */
#include "runtime/image.h"
#include "runtime/memory.h"
#include "runtime/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct known_line {
    struct known_line *next;
    uintptr_t place;
    char text[512];
} known_line;

static known_line *known_lines;

/* Gives the first line that the command prints, or an empty one. */
static void read_command(char *const *command, char *text, size_t size)
{
    int ends[2];
    *text = '\0';
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    bool spawned = posix_spawnp(&child, command[0], &actions, NULL, command, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (spawned) {
        waitpid(child, NULL, 0);
        ssize_t length = read(ends[0], text, size - 1);
        text[length > 0 ? length : 0] = '\0';
        text[strcspn(text, "\n")] = '\0';
    }
    close(ends[0]);
}

static void look_up(const char *file, const char *name, uintptr_t address, known_line *line)
{
    char number[32];
    snprintf(number, sizeof number, "%#" PRIxPTR, address);
    read_command((char *[]){"addr2line", "--basenames", "-e", (char *)file, number, NULL},
                 line->text, sizeof line->text);
    char *remark = strstr(line->text, " (discriminator");
    if (remark)
        *remark = '\0';
    if (!*line->text || strchr(line->text, '?'))
        snprintf(line->text, sizeof line->text, "%s+%s", name, number);
}

const char *ref_source_line(const void *pc)
{
    const char *call = (const char *)((uintptr_t)pc - 1);
    uintptr_t place;
    bool in_program = ref_image_locate(call, &place);
    for (const known_line *line = known_lines; line; line = line->next)
        if (line->place == place)
            return line->text;

    known_line *line = ref_allocate(sizeof *line);
    *line = (known_line){.next = known_lines, .place = place, .text = "an unknown place"};
    known_lines = line;
    Dl_info library;
    if (in_program) {
        char file[64];
        snprintf(file, sizeof file, "/proc/%d/exe", (int)getpid());
        look_up(file, program_invocation_short_name, place, line);
    } else if (dladdr(call, &library)) {
        look_up(library.dli_fname, basename(library.dli_fname),
                (uintptr_t)call - (uintptr_t)library.dli_fbase, line);
    }
    return line->text;
}
