# Reads the reports of `lanewise`. The standard library has no reader for JSON.

const JSON_TOKEN = r"\"(?:[^\"\\]|\\.)*+\"|[\[\]{}]|[^\s\[\]{}:,\"]+"

"`next` gives the tokens that follow `token`."
function json_value(token::AbstractString, next::Function)
    if token == "["
        items = Any[]
        while (token = next()) != "]"
            push!(items, json_value(token, next))
        end
        return items
    elseif token == "{"
        fields = Dict{String,Any}()
        while (token = next()) != "}"
            fields[json_value(token, next)] = json_value(next(), next)
        end
        return fields
    end
    startswith(token, '"') && return unescape_string(chop(token; head=1))
    token == "null" && return nothing
    return token in ("true", "false") ? token == "true" : parse(Float64, token)
end

function parse_report(text::String)::Dict{String,Any}
    tokens = [each.match for each in eachmatch(JSON_TOKEN, text)]
    next() = isempty(tokens) ? throw(Obstacle("a report of `lanewise` is cut short")) : popfirst!(tokens)
    return json_value(next(), next)
end
