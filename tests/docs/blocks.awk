# Prints a Markdown page's code blocks in the given `language`. C keeps the page's line numbers.
/^```/ {
    inside = $0 == "```" language
    if (inside && language == "c")
        printf "#line %d \"%s\"\n", FNR + 1, FILENAME
    next
}
inside
