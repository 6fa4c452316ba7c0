#define WIN32_LEAN_AND_MEAN
#include <windows.h>
/* These need the one above. */
#include <aclapi.h>
#include <sddl.h>
#include <stdlib.h>
#include <wchar.h>

#include "common.h"

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

enum { STACK_SIZE = 8 << 20, LONGEST_COMMAND = 32767, PATIENT_TRIES = 100, MOST_OLD_FILES = 100 };

/* The loader takes no longer path. */
const system_rules SYSTEM = {'\\', MAX_PATH, "python", "Scripts/python.exe"};

/* This library is never unloaded: Python and its tensors outlive a host's class loader, and call back into it. */
__attribute__((constructor)) static void stay_loaded(void) {
    HMODULE self;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (LPCWSTR)&SYSTEM, &self);
}

typedef struct {
    wchar_t text[PATH_SIZE];
} wide;

/* Text that is too long becomes empty, and so names no file. */
static wide widen(const char *text) {
    wide result;
    if (!MultiByteToWideChar(CP_UTF8, 0, text, -1, result.text, PATH_SIZE)) *result.text = 0;
    return result;
}

static bool narrow(const wchar_t *text, char result[PATH_SIZE]) {
    return WideCharToMultiByte(CP_UTF8, 0, text, -1, result, PATH_SIZE, NULL, NULL);
}

/* Gives `outcome`, and keeps the error behind it. */
static bool close_after(bool outcome, HANDLE handle) {
    DWORD error = GetLastError();
    CloseHandle(handle);
    SetLastError(error);
    return outcome;
}

ct_message system_error(void) {
    ct_message error;
    wide words;
    DWORD code = GetLastError(), flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS;
    DWORD length = FormatMessageW(flags, NULL, code, 0, words.text, PATH_SIZE, NULL);
    while (length && wcschr(L". \r\n", words.text[length - 1])) words.text[--length] = 0;
    if (!length || !narrow(words.text, error.text)) fail(&error, "error %lu", code);
    return error;
}

bool system_found_nothing(void) {
    return GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND;
}

/* getenv would give the text in the code page. One start-up reads fewer variables than there are places. */
char *system_setting(const char *name) {
    static char places[8][PATH_SIZE];
    static unsigned used;
    wide value;
    DWORD length = GetEnvironmentVariableW(widen(name).text, value.text, PATH_SIZE);
    char *place = places[used++ % ARRAYSIZE(places)];
    return length && length < PATH_SIZE && narrow(value.text, place) ? place : NULL;
}

/* Users and their rights */

typedef union {
    SID sid;
    BYTE room[SECURITY_MAX_SID_SIZE];
} account;

/* TokenUser, or TokenOwner: who owns what this process makes. When it is elevated, that is the administrators. */
static account account_of_process(TOKEN_INFORMATION_CLASS which) {
    account found = {0};
    struct {
        PSID sid; /* both answers begin with one */
        BYTE rest[2 * SECURITY_MAX_SID_SIZE];
    } answer;
    HANDLE token;
    DWORD size;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return found;
    if (GetTokenInformation(token, which, &answer, sizeof answer, &size)) CopySid(sizeof found, &found, answer.sid);
    CloseHandle(token);
    return found;
}

static bool is_trusted(PSID sid, account *user) {
    /* Windows' installer owns the root of the system's drive. */
    static const DWORD INSTALLER[] = {80, 956008885, 3418522649, 1831038044, 1853292631, 2271478464};
    const SID *parts = sid;
    if (!sid) return false;
    BYTE authority = parts->IdentifierAuthority.Value[5];
    return EqualSid(sid, user) || IsWellKnownSid(sid, WinLocalSystemSid) ||
           IsWellKnownSid(sid, WinBuiltinAdministratorsSid) ||
           authority == 3 ||  /* stands for the owner, who is checked too */
           authority == 15 || /* an app container, which needs its user's right as well */
           (authority == 5 && parts->SubAuthorityCount == ARRAYSIZE(INSTALLER) &&
            memcmp(parts->SubAuthority, INSTALLER, sizeof INSTALLER) == 0);
}

/* A denial is not counted, so this errs on the safe side. Where there is no list, all may do all. */
static ACCESS_MASK rights_of_others(ACL *list, account *user) {
    ACCESS_MASK rights = list ? 0 : GENERIC_ALL;
    ACCESS_ALLOWED_ACE *grant;
    for (DWORD i = 0; list && GetAce(list, i, (void **)&grant); i++) {
        BYTE type = grant->Header.AceType;
        bool allows = type == ACCESS_ALLOWED_ACE_TYPE || type == ACCESS_ALLOWED_CALLBACK_ACE_TYPE;
        if (allows && !(grant->Header.AceFlags & INHERIT_ONLY_ACE) && !is_trusted(&grant->SidStart, user)) {
            rights |= grant->Mask;
        }
    }
    return rights;
}

/* Inherits nothing, since all users can write to an ordinary new folder below the root of a drive. */
static bool describe_own_rights(SECURITY_ATTRIBUTES *rights) {
    account owner = account_of_process(TokenOwner);
    char *name, text[512];
    *rights = (SECURITY_ATTRIBUTES){.nLength = sizeof *rights};
    if (!ConvertSidToStringSidA(&owner, &name)) return false;
    snprintf(text, sizeof text, "D:P(A;OICI;FA;;;%s)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;0x%lx;;;WD)", name,
             (DWORD)(FILE_GENERIC_READ | FILE_GENERIC_EXECUTE));
    LocalFree(name);
    return ConvertStringSecurityDescriptorToSecurityDescriptorA(text, SDDL_REVISION_1, &rights->lpSecurityDescriptor,
                                                                NULL);
}

/* Folders and files */

static HANDLE open_existing(const char *path, DWORD access, DWORD flags) {
    return CreateFileW(widen(path).text, access, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags,
                       NULL);
}

static HANDLE open_own(const char *path, DWORD disposition) {
    SECURITY_ATTRIBUTES rights;
    if (!describe_own_rights(&rights)) return INVALID_HANDLE_VALUE;
    HANDLE file = CreateFileW(widen(path).text, GENERIC_READ | GENERIC_WRITE, SHARE_ALL, &rights, disposition,
                              FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    LocalFree(rights.lpSecurityDescriptor);
    return file;
}

static bool is_root(const char *path) {
    char parent[PATH_SIZE];
    snprintf(parent, sizeof parent, "%s", path);
    return !system_go_up(parent);
}

static bool inspect(HANDLE file, const char *path, system_facts *facts) {
    FILE_ATTRIBUTE_TAG_INFO kind;
    FILE_STANDARD_INFO extent;
    if (!GetFileInformationByHandleEx(file, FileAttributeTagInfo, &kind, sizeof kind) ||
        !GetFileInformationByHandleEx(file, FileStandardInfo, &extent, sizeof extent)) {
        return false;
    }
    PSID owner;
    ACL *list;
    PSECURITY_DESCRIPTOR descriptor;
    DWORD error = GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner,
                                  NULL, &list, NULL, &descriptor);
    SetLastError(error);
    if (error) return false;

    account user = account_of_process(TokenUser);
    ACCESS_MASK rights = rights_of_others(list, &user);
    bool is_link = (kind.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) && IsReparseTagNameSurrogate(kind.ReparseTag);
    bool can_replace = (rights & (GENERIC_ALL | WRITE_DAC | WRITE_OWNER | FILE_DELETE_CHILD)) ||
                       ((rights & DELETE) && !is_root(path));
    *facts = (system_facts){
        .is_file = !is_link && !extent.Directory,
        .is_folder = !is_link && extent.Directory,
        .belongs_to_others = !is_trusted(owner, &user),
        .others_can_write = can_replace || (rights & (GENERIC_WRITE | FILE_WRITE_DATA | FILE_APPEND_DATA)),
        .others_can_replace = can_replace,
        .size = (uint64_t)extent.EndOfFile.QuadPart,
    };
    LocalFree(descriptor);
    return true;
}

bool system_inspect(const char *path, system_facts *facts) {
    HANDLE file = open_existing(path, READ_CONTROL | FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
    return file != INVALID_HANDLE_VALUE && close_after(inspect(file, path, facts), file);
}

bool system_resolve(const char *path, char real[PATH_SIZE]) {
    wide found;
    HANDLE file = open_existing(path, FILE_READ_ATTRIBUTES, 0);
    if (file == INVALID_HANDLE_VALUE) return false;
    DWORD length = GetFinalPathNameByHandleW(file, found.text, PATH_SIZE, VOLUME_NAME_DOS);
    if (!close_after(length && length < PATH_SIZE, file)) return false;
    /* \\?\C:\folder becomes C:\folder, and \\?\UNC\server becomes \\server. */
    bool is_remote = wcsncmp(found.text, L"\\\\?\\UNC\\", 8) == 0;
    if (is_remote) found.text[6] = L'\\';
    return narrow(found.text + (is_remote ? 6 : 4), real);
}

/* Windows itself knows where a drive or a share ends. */
bool system_go_up(char path[PATH_SIZE]) {
    char above[PATH_SIZE];
    wide own, parent;
    DWORD length = GetFullPathNameW(widen(path).text, PATH_SIZE, own.text, NULL);
    DWORD shorter = GetFullPathNameW(widen(join(above, path, "..")).text, PATH_SIZE, parent.text, NULL);
    return shorter && shorter < length && length < PATH_SIZE && narrow(parent.text, path);
}

bool system_may_write_to(const char *folder) {
    HANDLE file = open_existing(folder, FILE_ADD_FILE, 0);
    return file != INVALID_HANDLE_VALUE && close_after(true, file);
}

bool system_may_execute_in(const char *folder) { return folder; }

bool system_cache_folder(const ct_host *host, char path[PATH_SIZE], ct_message *problem) {
    const char *cache = setting(host, "LOCALAPPDATA");
    if (!cache) return fail(problem, "LOCALAPPDATA is not set");
    snprintf(path, PATH_SIZE, "%s", cache);
    return true;
}

void system_temporary_folder(const ct_host *host, char path[PATH_SIZE]) {
    const char *shared = setting(host, "TEMP");
    account user = account_of_process(TokenUser);
    DWORD number = IsValidSid(&user) ? *GetSidSubAuthority(&user, user.sid.SubAuthorityCount - 1) : 0;
    snprintf(path, PATH_SIZE, "%s\\ctensor-%lu", shared ? shared : "C:\\Windows\\Temp", number);
}

bool system_make_folder(const char *path) {
    SECURITY_ATTRIBUTES rights;
    if (!describe_own_rights(&rights)) return false;
    bool made = CreateDirectoryW(widen(path).text, &rights) || GetLastError() == ERROR_ALREADY_EXISTS;
    LocalFree(rights.lpSecurityDescriptor);
    return made;
}

bool system_make_file(const char *path, const void *bytes, size_t size) {
    DWORD count;
    HANDLE file = open_own(path, CREATE_NEW);
    return file != INVALID_HANDLE_VALUE && close_after(WriteFile(file, bytes, (DWORD)size, &count, NULL), file);
}

/* A file that is loaded or mapped cannot be deleted, but can be renamed. Its new name is used again once it is free. */
static bool set_aside(const char *path) {
    char old[PATH_SIZE + 16];
    for (int number = 0; number < MOST_OLD_FILES; number++) {
        snprintf(old, sizeof old, "%s.%d.old", path, number);
        if (MoveFileExW(widen(path).text, widen(old).text, MOVEFILE_REPLACE_EXISTING)) {
            DeleteFileW(widen(old).text);
            return true;
        }
        if (GetLastError() != ERROR_ACCESS_DENIED) break;
    }
    return false;
}

/* A virus scanner may hold a new file for a moment. */
bool system_replace(const char *draft, const char *path) {
    for (int tries = 1; !MoveFileExW(widen(draft).text, widen(path).text, MOVEFILE_REPLACE_EXISTING); tries++) {
        bool in_use = GetLastError() == ERROR_ACCESS_DENIED || GetLastError() == ERROR_SHARING_VIOLATION;
        if (!in_use || tries == PATIENT_TRIES) return false;
        if (!set_aside(path)) Sleep(20);
    }
    return true;
}

void system_remove(const char *path) { set_aside(path); }

intptr_t system_lock(const char *path) {
    HANDLE file = open_own(path, OPEN_ALWAYS);
    if (file == INVALID_HANDLE_VALUE) return -1;
    if (LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &(OVERLAPPED){0})) return (intptr_t)file;
    close_after(false, file);
    return -1;
}

/* Closing alone would release the lock only after a while. */
void system_unlock(intptr_t lock) {
    UnlockFile((HANDLE)lock, 0, 0, 1, 0);
    CloseHandle((HANDLE)lock);
}

const char *system_map(const char *path, size_t size) {
    HANDLE file = open_existing(path, GENERIC_READ, 0);
    if (file == INVALID_HANDLE_VALUE) return NULL;
    HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
    if (!close_after(mapping, file)) return NULL;
    const char *bytes = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
    close_after(bytes, mapping);
    return bytes;
}

void system_unmap(const char *bytes, size_t size) {
    (void)size;
    UnmapViewOfFile(bytes);
}

/* Libraries */

/* Whatever can load this library has the C runtime that Python needs. */
bool system_suits_runtime(ct_message *reason) { return reason; }

/* What it needs is looked for beside it and in the system, and never in the current folder or on PATH. */
void *system_load(const char *path, ct_message *problem) {
    DWORD places = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32;
    HMODULE library = LoadLibraryExW(widen(path).text, NULL, places);
    if (!library) fail_to("load", path, problem);
    return library;
}

void *system_symbol(void *library, const char *name) { return (void *)GetProcAddress(library, name); }

void system_unload(void *library) { FreeLibrary(library); }

bool system_load_python(const char *path, void **library, ct_message *problem) {
    return (*library = system_load(path, problem));
}

static bool offer(const char *name, bool accept(void *library, void *context), void *context) {
    HMODULE library = GetModuleHandleA(name);
    return library && accept(library, context);
}

/* Extension modules know their Python by its file's name, so every one that can load ctensor has such a name. */
bool system_find_python(bool bundled, bool accept(void *library, void *context), void *context) {
    if (bundled) return offer(CTENSOR_PYTHON_DLL, accept, context);
    for (int minor = 11; minor < 40; minor++) {
        for (int free_threaded = 0; free_threaded < 2; free_threaded++) {
            char name[32];
            snprintf(name, sizeof name, "python3%d%s.dll", minor, free_threaded ? "t" : "");
            if (offer(name, accept, context)) return true;
        }
    }
    return false;
}

/* Processes and threads */

/* CreateProcess would look in the current folder first, which others may be able to write. */
static bool find_program(const char *command, wide *program) {
    static wchar_t folders[LONGEST_COMMAND];
    *folders = 0;
    if (strpbrk(command, "\\/:")) wcscpy(folders, L".");
    else GetEnvironmentVariableW(L"PATH", folders, LONGEST_COMMAND);
    SetLastError(ERROR_FILE_NOT_FOUND);
    DWORD length = *folders ? SearchPathW(folders, widen(command).text, L".exe", PATH_SIZE, program->text, NULL) : 0;
    return length && length < PATH_SIZE;
}

/* Quotes an argument as the C runtime reads it: backslashes count double before a quotation mark. */
static wchar_t *append_quoted(wchar_t *end, const wchar_t *argument) {
    *end++ = L'"';
    for (size_t backslashes = 0;; argument++) {
        if (*argument == L'"' || !*argument) {
            for (backslashes += *argument != 0; backslashes; backslashes--) *end++ = L'\\';
        }
        if (!*argument) return wcscpy(end, L"\" ") + 2;
        backslashes = *argument == L'\\' ? backslashes + 1 : 0;
        *end++ = *argument;
    }
}

/* The child inherits its streams, and no other handle of the host's. */
static bool spawn(const wchar_t *program, wchar_t *command, HANDLE output) {
    SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
    HANDLE streams[] = {CreateFileW(L"NUL", GENERIC_READ, SHARE_ALL, &inherited, OPEN_EXISTING, 0, NULL), output};
    void *room[32];
    STARTUPINFOEXW start = {
        .StartupInfo = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = streams[0],
                        .hStdOutput = output, .hStdError = output},
        .lpAttributeList = (void *)room,
    };
    PROCESS_INFORMATION child;
    if (!InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &(SIZE_T){sizeof room})) {
        return close_after(false, streams[0]);
    }
    bool started = SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) &&
                   UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams,
                                             sizeof streams, NULL, NULL) &&
                   CreateProcessW(program, command, NULL, NULL, TRUE, EXTENDED_STARTUPINFO_PRESENT | CREATE_NO_WINDOW,
                                  NULL, NULL, &start.StartupInfo, &child);
    DeleteProcThreadAttributeList(start.lpAttributeList);
    if (started) CloseHandle(child.hThread), CloseHandle(child.hProcess);
    return close_after(started, streams[0]);
}

static char *read_all(HANDLE input, size_t *length) {
    enum { PIECE = 4096 };
    char *all = NULL, *larger;
    DWORD count;
    for (*length = 0; (larger = realloc(all, *length + PIECE + 1)); *length += count) {
        all = larger;
        all[*length] = 0;
        if (!ReadFile(input, all + *length, PIECE, &count, NULL)) return all;
    }
    free(all);
    SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return NULL;
}

char *system_output_of(char *const arguments[], size_t *length) {
    static wchar_t command[LONGEST_COMMAND];
    wide program;
    HANDLE input, output;
    if (!find_program(arguments[0], &program)) return NULL;
    wchar_t *end = append_quoted(command, program.text);
    while (*++arguments && end + 2 * PATH_SIZE + 4 < command + LONGEST_COMMAND) {
        end = append_quoted(end, widen(*arguments).text);
    }
    if (!CreatePipe(&input, &output, NULL, 0)) return NULL;
    char *all = close_after(spawn(program.text, command, output), output) ? read_all(input, length) : NULL;
    close_after(all, input);
    return all;
}

typedef struct {
    void (*work)(void);
    DWORD patience;
    HANDLE done;
} task;

static DWORD WINAPI work_and_stay(void *argument) {
    task *own = argument;
    own->work();
    SetEvent(own->done);
    Sleep(INFINITE);
    return 0;
}

static bool run_aside(task *own) {
    if (!(own->done = CreateEventW(NULL, TRUE, FALSE, NULL))) return false;
    HANDLE thread = CreateThread(NULL, STACK_SIZE, work_and_stay, own, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!thread) return close_after(false, own->done);
    WaitForSingleObject(own->done, own->patience);
    return close_after(true, thread);
}

static task lasting, last;

bool system_run_on_lasting_thread(void work(void)) {
    lasting = (task){.work = work, .patience = INFINITE};
    return run_aside(&lasting);
}

void ct_before_exit(void) {
    if (last.work && !last.done) run_aside(&last);
}

/* A DLL's own atexit comes too late: after Windows has ended all other threads, wherever they were. */
void system_run_at_exit(void work(void), int milliseconds) {
    int (*register_with_process)(void (*)(void));
    *(void **)&register_with_process = system_symbol(GetModuleHandleW(L"ucrtbase.dll"), "_crt_atexit");
    last = (task){.work = work, .patience = (DWORD)milliseconds};
    if (register_with_process) register_with_process(ct_before_exit);
}
