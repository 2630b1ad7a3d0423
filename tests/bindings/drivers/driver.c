// Answers each line of input through tierwise_router_call. The argument has the router's options.

#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <tierwise.h>

// A message has no control characters, so these two escapes are all that it needs.
static void print_error(tierwise_status status, char *message) {
    printf("{\"error\":{\"code\":\"%s\",\"message\":\"", tierwise_status_name(status));
    for (const char *c = message; *c; c++) printf(*c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    puts("\"}}");
    tierwise_string_free(message);
}

int main(int argc, char **argv) {
    tierwise_router *router;
    char *line = NULL, *answer, *message;
    tierwise_status status = tierwise_router_new(argc > 1 ? argv[1] : NULL, &router, &message);
    if (status != TIERWISE_OK) {
        print_error(status, message);
        return 1;
    }
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, stdin)) > 0; fflush(stdout)) {
        if (line[length - 1] == '\n') line[length - 1] = '\0';
        status = tierwise_router_call(router, line, &answer, &message);
        if (status == TIERWISE_OK) {
            puts(answer);
            tierwise_string_free(answer);
        } else {
            print_error(status, message);
        }
    }
    free(line);
    tierwise_router_free(router);
    return 0;
}
