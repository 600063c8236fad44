# What compiled code depends on, apart from the program.

"The files that `lanewise` reads under these options. Double quotes group, and two of them are one."
function option_files(options::String)::Vector{String}
    quotation = r"\"(?:[^\"]|\"\")*\""
    unquote(text) = replace(chop(text; head=1), "\"\"" => '"')
    items = [replace(each.match, quotation => unquote) for each in eachmatch(r"(?:\"[^\"]*\"|[^\", \t\r\n])+", options)]
    return [split(item, '='; limit=2)[2] for item in items if startswith(item, r"(plans|profile|counts)=")]
end

"If the file cannot be read, `lanewise` will say so."
contents_of(path::String)::String =
    try
        isfile(path) ? read(path, String) : ""
    catch failure
        failure isa Union{SystemError,Base.IOError} ? "" : rethrow()
    end

function read_settings()::Vector{String}
    options = get(ENV, "LANEWISE_OPTIONS", "")
    return [get(ENV, "LANEWISE_PROGRAM", ""); options; map(contents_of, option_files(options))]
end
