# Turns the preprocessed public headers into a main() that prints a line for each thing that callers rely on.
/^# [0-9]+ "/ { ours = /freshet\/[a-z]+\.h"/; next }
ours { text = text " " $0 }

function emit(line, number) {
    printf "printf(\"%s\\n\"%s);\n", line, number == "" ? "" : ", (long long)(" number ")"
}

# Removes the first match of `pattern` from `text`, and leaves it in `found`.
function take(pattern) {
    if (!match(text, pattern))
        return 0
    found = substr(text, RSTART, RLENGTH)
    text = substr(text, 1, RSTART - 1) substr(text, RSTART + RLENGTH)
    return 1
}

function without_parameter_names(prototype) {
    if (prototype !~ /[(]void[)];/) {
        gsub(/ ?[a-z_0-9]+,/, ",", prototype)
        sub(/ ?[a-z_0-9]+[)];/, ");", prototype)
    }
    return prototype
}

function list_struct(    fields, count, type, i, name) {
    type = found
    gsub(/.*[}] |;/, "", type)
    gsub(/^[^{]*[{] | [}][^}]*$/, "", found)
    count = split(found, fields, /; ?/)
    for (i = 1; i < count; i++) {
        name = fields[i]
        gsub(/[)][(].*|[[,].*/, "", name)
        sub(/.*[ *]/, "", name)
        emit("struct " type " %03lld " fields[i], "offsetof(" type ", " name ")")
    }
    # These are passed or embedded whole, and so cannot grow.
    if (type ~ /^fr_(error|loop|shape|value)$/)
        emit("struct " type " has %lld bytes", "sizeof(" type ")")
}

function list_enum(    names, i) {
    gsub(/enum [{]| =[^,}]*|[} ;]/, "", found)
    for (i = split(found, names, ","); i > 0; i--)
        if (names[i] != "")
            emit("constant " names[i] " %lld", names[i])
}

END {
    gsub(/[ \t]+/, " ", text)
    gsub(/struct [{] const /, "list of ", text)
    gsub(/ ?[*]items; uint32_t count; uint32_t item_size; [}]/, "", text)
    print "#include <stdio.h>\nint main(void) {"
    while (take("typedef struct [a-z_]+ [{][^}]*[}] [a-z_]+;"))
        list_struct()
    while (take("enum [{][^}]*[}];"))
        list_enum()
    while (take("typedef [^;]*;"))
        emit(found)
    while (take("__attribute__[(][(]visibility[^;]*;")) {
        gsub(/ ?__attribute__[(][(][a-z]*[(][^)]*[)][)][)] ?/, "", found)
        emit("function " without_parameter_names(found))
    }
    emit("constant FR_VEC(FR_U16, 3) %lld", "FR_VEC(FR_U16, 3)")
    print "}"
}
