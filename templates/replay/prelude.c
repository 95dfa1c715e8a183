# 1 "proofwatch-prelude.c"
/* A preprocessed copy of one source file, written by proofwatch. It starts with plain C for
 * CBMC's built-in functions. Those that ask about objects need AddressSanitizer. */

typedef __typeof__(sizeof 0) __CPROVER_size_t;
typedef __typeof__((char *)0 - (char *)0) __CPROVER_ssize_t;
typedef _Bool __CPROVER_bool;

__attribute__((weak)) int proofwatch_is_in_contract;

void *__asan_region_is_poisoned(void *start, __CPROVER_size_t size);
const char *__asan_locate_address(void *address, char *name, __CPROVER_size_t name_size,
                                  void **start, __CPROVER_size_t *size);

static __inline__ _Bool __CPROVER_r_ok(const void *start, __CPROVER_size_t size)
{
    return start && !__asan_region_is_poisoned((void *)start, size);
}

static __inline__ _Bool __CPROVER_w_ok(const void *start, __CPROVER_size_t size)
{
    return __CPROVER_r_ok(start, size);
}

static __inline__ _Bool __CPROVER_rw_ok(const void *start, __CPROVER_size_t size)
{
    return __CPROVER_r_ok(start, size);
}

static __inline__ __CPROVER_size_t __CPROVER_POINTER_OBJECT(const void *pointer)
{
    void *start = 0;
    __asan_locate_address((void *)pointer, 0, 0, &start, 0);
    return (__CPROVER_size_t)start;
}

static __inline__ __CPROVER_size_t __CPROVER_OBJECT_SIZE(const void *pointer)
{
    __CPROVER_size_t size = 0;
    __asan_locate_address((void *)pointer, 0, 0, 0, &size);
    return size;
}

static __inline__ __CPROVER_size_t __CPROVER_POINTER_OFFSET(const void *pointer)
{
    return (__CPROVER_size_t)pointer - __CPROVER_POINTER_OBJECT(pointer);
}

static __inline__ _Bool __CPROVER_same_object(const void *first, const void *second)
{
    return __CPROVER_POINTER_OBJECT(first) == __CPROVER_POINTER_OBJECT(second);
}

/* What the memory holds already is one of the values that it may have. */
static __inline__ void __CPROVER_havoc_object(void *object) {}
static __inline__ void __CPROVER_havoc_slice(void *start, __CPROVER_size_t size) {}
static __inline__ void __CPROVER_cover(_Bool condition) {}
static __inline__ void __CPROVER_printf(const char *format, ...) {}
static __inline__ void __CPROVER_input(const char *name, ...) {}
static __inline__ void __CPROVER_output(const char *name, ...) {}

