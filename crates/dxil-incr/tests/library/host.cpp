// An engine's use of DXC's library. It runs in a copy of `shaders`, and leaves what it compiled
// there. `host common` passes with DXC's own library too, which shows that its checks are right.

#include <dxcapi.h>

#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include <pthread.h>
#include <xmmintrin.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == S_OK)

namespace {

using Arguments = std::vector<LPCWSTR>;

void check(bool holds, const char *what, int line) {
    if (!holds) {
        std::fprintf(stderr, "host.cpp:%d: %s\n", line, what);
        std::exit(1);
    }
}

template <class T> CComPtr<T> create(REFCLSID id) {
    CComPtr<T> object;
    OK(DxcCreateInstance(id, IID_PPV_ARGS(&object)));
    return object;
}

CComPtr<IDxcUtils> utils() { return create<IDxcUtils>(CLSID_DxcUtils); }

std::string bytes(IDxcBlob *blob) {
    return {static_cast<const char *>(blob->GetBufferPointer()), blob->GetBufferSize()};
}

DxcBuffer buffer(const std::string &data, UINT encoding = DXC_CP_ACP) {
    return {data.data(), data.size(), encoding};
}

std::string load(const char *path) {
    std::stringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

void save(const char *path, const std::string &data) {
    std::ofstream(path, std::ios::binary) << data;
}

bool holds(const std::string &text, const char *words) {
    return text.find(words) != std::string::npos;
}

HRESULT status(IDxcOperationResult *result) {
    HRESULT code = E_UNEXPECTED;
    OK(result->GetStatus(&code));
    return code;
}

std::string output(IDxcResult *result, DXC_OUT_KIND kind) {
    CComPtr<IDxcBlob> blob;
    CHECK(result->HasOutput(kind));
    OK(result->GetOutput(kind, IID_PPV_ARGS(&blob), nullptr));
    return bytes(blob);
}

std::string product(IDxcOperationResult *result) {
    CComPtr<IDxcBlob> blob;
    CComPtr<IDxcBlobEncoding> errors;
    OK(result->GetErrorBuffer(&errors));
    check(status(result) == S_OK, bytes(errors).c_str(), __LINE__);
    OK(result->GetResult(&blob));
    return bytes(blob);
}

CComPtr<IDxcResult> compile(DxcBuffer source, Arguments arguments,
                            IDxcIncludeHandler *handler = nullptr) {
    CComPtr<IDxcCompiler3> compiler;
    CComPtr<IDxcResult> result;
    OK(DxcCreateInstance(CLSID_DxcCompiler, IID_PPV_ARGS(&compiler)));
    OK(compiler->Compile(&source, arguments.data(), arguments.size(), handler,
                         IID_PPV_ARGS(&result)));
    return result;
}

// Serves headers from memory or the disk, each only once, as many engines' handlers do.
struct Headers final : IDxcIncludeHandler {
    std::map<std::wstring, std::string> in_memory;
    std::set<std::wstring> served;
    std::thread::id owner = std::this_thread::get_id();
    ULONG references = 1;

    HRESULT LoadSource(LPCWSTR name, IDxcBlob **source) override {
        CHECK(owner == std::this_thread::get_id());
        CComPtr<IDxcBlobEncoding> blob;
        const auto found = in_memory.find(name);
        if (served.count(name) != 0) {
            OK(utils()->CreateBlob("", 0, DXC_CP_UTF8, &blob));
        } else if (found != in_memory.end()) {
            const std::string &text = found->second;
            OK(utils()->CreateBlobFromPinned(text.data(), text.size(), DXC_CP_UTF8, &blob));
        } else if (FAILED(utils()->LoadFile(name, nullptr, &blob))) {
            return E_FAIL;
        }
        served.insert(name);
        *source = blob.Detach();
        return S_OK;
    }
    HRESULT QueryInterface(REFIID, void **) override { return E_NOINTERFACE; }
    ULONG AddRef() override { return ++references; }
    ULONG Release() override { return --references; }
    ~Headers() { CHECK(references == 1); }
};

CComPtr<IDxcResult> compile_scale(const Arguments &more, Headers &&headers = {}) {
    Arguments arguments = {L"scale.hlsl", L"-E", L"scale", L"-T", L"cs_6_0", L"-I", L"inc"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    CComPtr<IDxcResult> result = compile(buffer(load("scale.hlsl")), arguments, &headers);
    CHECK((headers.served == std::set<std::wstring>{L"./inc/buffers.h", L"./inc/factor.h"}));
    return result;
}

void every_output() {
    const auto result = compile_scale({L"-DOFFSET=1", L"-Zi", L"-Qstrip_reflect", L"-Fo", L"a.o"});
    const std::string container = product(result);
    CHECK(result->PrimaryOutput() == DXC_OUT_OBJECT);
    CHECK(result->GetOutputByIndex(0) == DXC_OUT_OBJECT && result->GetNumOutputs() >= 6);
    CHECK(!result->HasOutput(DXC_OUT_DISASSEMBLY));
    CHECK(output(result, DXC_OUT_SHADER_HASH).size() == sizeof(DxcShaderHash));
    save("split.dxil", container);
    save("split.rs", output(result, DXC_OUT_ROOT_SIGNATURE));
    save("split.re", output(result, DXC_OUT_REFLECTION));
    save("split.sh", output(result, DXC_OUT_SHADER_HASH));

    CComPtr<IDxcBlob> object, debug_data, hash, contents;
    CComPtr<IDxcBlobWide> name, debug_name;
    OK(result->GetOutput(DXC_OUT_OBJECT, IID_PPV_ARGS(&object), &name));
    CHECK(std::wstring(name->GetStringPointer()) == L"a.o" && name->GetStringLength() == 3);
    OK(result->GetOutput(DXC_OUT_PDB, IID_PPV_ARGS(&debug_data), &debug_name));
    CHECK(std::wstring(debug_name->GetStringPointer()).substr(32) == L".pdb");
    OK(utils()->GetPDBContents(debug_data, &hash, &contents));
    CHECK(bytes(hash) == output(result, DXC_OUT_SHADER_HASH).substr(4));
    save("split.pdb", bytes(debug_data));

    const DxcBuffer whole = buffer(container);
    void *part = nullptr;
    UINT32 size = 0;
    OK(utils()->GetDxilContainerPart(&whole, DXC_PART_SHADER_HASH, &part, &size));
    CHECK(std::string(static_cast<char *>(part), size) == output(result, DXC_OUT_SHADER_HASH));
    CHECK(FAILED(utils()->GetDxilContainerPart(&whole, DXC_PART_PDB, &part, &size)));

    CComPtr<IDxcResult> listing;
    OK(create<IDxcCompiler3>(CLSID_DxcCompiler)->Disassemble(&whole, IID_PPV_ARGS(&listing)));
    CHECK(holds(output(listing, DXC_OUT_DISASSEMBLY), "define void @scale()"));
}

void failures() {
    const std::string source = "[numthreads(1, 1, 1)]\nvoid main() { missing(); }";
    const auto wrong = compile(buffer(source), {L"-T", L"cs_6_0"});
    CHECK(status(wrong) == E_FAIL && output(wrong, DXC_OUT_OBJECT).empty());
    CComPtr<IDxcBlobUtf8> errors;
    OK(wrong->GetOutput(DXC_OUT_ERRORS, IID_PPV_ARGS(&errors), nullptr));
    CHECK(holds(errors->GetStringPointer(), "hlsl.hlsl:2:15: error: "));
    CHECK(errors->GetStringLength() + 1 == errors->GetBufferSize());

    const auto unknown = compile(buffer(source), {L"-T", L"cs_6_0", L"-nonsense"});
    CHECK(status(unknown) == E_INVALIDARG && holds(output(unknown, DXC_OUT_ERRORS), "-nonsense"));
    // Without a handler, no file is read.
    const auto alone = compile(buffer(load("scale.hlsl")), {L"-T", L"cs_6_0", L"-E", L"scale"});
    CHECK(status(alone) == E_FAIL && holds(output(alone, DXC_OUT_ERRORS), "file not found"));

    CComPtr<IDxcResult> none;
    const auto compiler = create<IDxcCompiler3>(CLSID_DxcCompiler);
    CHECK(compiler->Compile(nullptr, nullptr, 0, nullptr, IID_PPV_ARGS(&none)) == E_INVALIDARG);
    CComPtr<IDxcBlob> blob;
    CHECK(compiler->QueryInterface(IID_PPV_ARGS(&blob)) == E_NOINTERFACE);
}

void edits() {
    const auto with_factor = [](const char *header) {
        Headers headers;
        headers.in_memory[L"./inc/factor.h"] = header;
        return product(compile_scale({L"-DOFFSET=1"}, std::move(headers)));
    };
    const std::string first = with_factor("#define FACTOR 3");
    save("plain.dxil", first);
    CHECK(with_factor("#define FACTOR 5") != first);
    CHECK(with_factor("// As before.\n#define FACTOR 3") == first);
    const std::string dependencies = product(compile_scale({L"-M"}));
    CHECK(holds(dependencies, "scale.hlsl: scale.hlsl") && holds(dependencies, "inc/factor.h"));
}

void older_interfaces() {
    const auto library = create<IDxcLibrary>(CLSID_DxcLibrary);
    const auto compiler = create<IDxcCompiler2>(CLSID_DxcCompiler);
    CComPtr<IDxcBlobEncoding> source, wide, listing;
    CComPtr<IDxcIncludeHandler> disk;
    UINT32 code_page = DXC_CP_UTF8;
    OK(library->CreateBlobFromFile(L"scale.hlsl", &code_page, &source));
    OK(library->GetBlobAsWide(source, &wide));
    OK(library->CreateIncludeHandler(&disk));
    const DxcDefine offset = {L"OFFSET", nullptr};
    LPCWSTR arguments[] = {L"-I", L"inc", L"-Tps_6_0", L"-Zi"};

    CComPtr<IDxcOperationResult> plain, embedded, split, preprocessed;
    OK(compiler->Compile(wide, L"scale.hlsl", L"scale", L"cs_6_0", arguments, 3, &offset, 1, disk,
                         &plain));
    CHECK(product(plain) == load("plain.dxil"));
    OK(compiler->Compile(source, L"scale.hlsl", L"scale", L"cs_6_0", arguments, 4, &offset, 1, disk,
                         &embedded));
    CHECK(holds(product(embedded), "ILDB"));
    save("embedded.dxil", product(embedded));

    LPWSTR name = nullptr;
    CComPtr<IDxcBlob> debug_data, container;
    OK(compiler->CompileWithDebug(source, L"scale.hlsl", L"scale", L"cs_6_0", arguments, 4, &offset,
                                  1, disk, &split, &name, &debug_data));
    CHECK(!holds(product(split), "ILDB") && debug_data && std::wstring(name).size() == 36);
    CoTaskMemFree(name);

    OK(compiler->Preprocess(source, L"scale.hlsl", arguments, 2, &offset, 1, disk, &preprocessed));
    CHECK(holds(product(preprocessed), "* 3 + 1"));
    OK(plain->GetResult(&container));
    OK(compiler->Disassemble(container, &listing));
    CHECK(holds(bytes(listing), "dx.op.threadId"));
}

struct Allocator final : IMalloc {
    std::set<void *> freed;
    bool has_freed(void *memory) const { return freed.count(memory) != 0; }
    void *Alloc(SIZE_T size) override { return std::malloc(size); }
    void *Realloc(void *old, SIZE_T size) override { return std::realloc(old, size); }
    void Free(void *memory) override { freed.insert(memory); }
    SIZE_T GetSize(void *) override { return 0; }
    int DidAlloc(void *) override { return -1; }
    void HeapMinimize() override {}
    HRESULT QueryInterface(REFIID, void **) override { return E_NOINTERFACE; }
    ULONG AddRef() override { return 2; }
    ULONG Release() override { return 1; }
};

void blobs() {
    char text[] = "\xef\xbb\xbf\xc3\xa9t\xc3\xa9";
    CComPtr<IDxcBlobEncoding> copy, pinned, moved, missing;
    CComPtr<IDxcBlobUtf8> utf8, unterminated, back;
    CComPtr<IDxcBlobWide> wide;
    CComPtr<IDxcBlob> middle, outside;
    OK(utils()->CreateBlob(text, 8, DXC_CP_UTF8, &copy));
    OK(copy->QueryInterface(IID_PPV_ARGS(&utf8)));
    CHECK(utf8->GetStringLength() == 5 && utf8->GetBufferSize() == 6);
    OK(utils()->CreateBlobFromPinned(text, 8, DXC_CP_UTF8, &pinned));
    CHECK(pinned->GetBufferPointer() == text + 3 && pinned->GetBufferSize() == 5);
    CHECK(pinned->QueryInterface(IID_PPV_ARGS(&unterminated)) == E_NOINTERFACE);
    OK(utils()->GetBlobAsWide(pinned, &wide));
    CHECK(std::wstring(wide->GetStringPointer(), wide->GetStringLength()) == L"\u00e9t\u00e9");
    OK(utils()->GetBlobAsUtf8(wide, &back));
    CHECK(bytes(back) == bytes(copy));

    BOOL known[2] = {false, true};
    UINT32 code_page = 0;
    OK(wide->GetEncoding(known, &code_page));
    CHECK(known[0] && known[1] && code_page == DXC_CP_WIDE);

    OK(utils()->CreateBlobFromBlob(copy, 2, 1, &middle));
    CHECK(utils()->CreateBlobFromBlob(copy, 2, 5, &outside) == E_INVALIDARG);
    copy.Release();
    utf8.Release();
    CHECK(bytes(middle) == "t");
    CHECK(FAILED(utils()->LoadFile(L"missing.hlsl", nullptr, &missing)) && !missing);

    Allocator allocator;
    OK(utils()->MoveToBlob(text, &allocator, 8, DXC_CP_ACP, &moved));
    CHECK(moved->GetBufferSize() == 8 && !allocator.has_freed(text));
    moved.Release();
    CHECK(allocator.has_freed(text));
}

void argument_lists() {
    CComPtr<IDxcCompilerArgs> built;
    LPCWSTR given[] = {L"-E", L"other", L"-Od"};
    LPCSTR narrow = "-Zpr";
    const DxcDefine defines[] = {{L"A", L"2"}, {L"B", nullptr}};
    OK(utils()->BuildArguments(L"a.hlsl", L"main", L"ps_6_0", given, 3, defines, 1, &built));
    OK(built->AddArgumentsUTF8(&narrow, 1));
    OK(built->AddDefines(defines + 1, 1));
    OK(built->AddArguments(given + 2, 1));
    std::wstring joined;
    for (UINT32 i = 0; i < built->GetCount(); i++) {
        joined += built->GetArguments()[i] + std::wstring(L" ");
    }
    CHECK(joined == L"a.hlsl -E main -T ps_6_0 -Od -D A=2 -Zpr -D B -Od ");
}

void versions() {
    const auto compiler = create<IDxcCompiler>(CLSID_DxcCompiler);
    CComPtr<IDxcVersionInfo2> second;
    CComPtr<IDxcVersionInfo3> third;
    OK(compiler->QueryInterface(IID_PPV_ARGS(&second)));
    OK(second->QueryInterface(IID_PPV_ARGS(&third)));
    UINT32 major = 0, minor = 0, count = 0;
    char *hash = nullptr, *text = nullptr;
    OK(second->GetVersion(&major, &minor));
    OK(second->GetFlags(&count));
    OK(second->GetCommitInfo(&count, &hash));
    OK(third->GetCustomVersionString(&text));
    CHECK(major == 1 && minor >= 8 && *hash != 0);
    save("version", text);
    CoTaskMemFree(hash);
    CoTaskMemFree(text);
}

void threads() {
    std::vector<std::string> containers(8);
    std::vector<std::thread> running;
    running.reserve(containers.size());
    for (size_t i = 0; i < containers.size(); i++) {
        running.emplace_back([&containers, i] {
            containers[i] = product(compile_scale({i % 2 == 0 ? L"-DOFFSET=7" : L"-DOFFSET=8"}));
        });
    }
    for (std::thread &thread : running) {
        thread.join();
    }
    for (size_t i = 0; i < containers.size(); i++) {
        CHECK(containers[i] == containers[i % 2] && containers[i] != containers[1 - i % 2]);
    }
    save("threaded.dxil", containers[0]);
}

// As a game's job system has them: a small stack, and denormals flushed to zero.
void *on_a_job_thread(void *) {
    _mm_setcsr(_mm_getcsr() | 0x8040U);
    const std::wstring nested =
        L"-DOFFSET=" + std::wstring(200, '(') + L"9" + std::wstring(200, ')');
    save("job.dxil", product(compile_scale({nested.c_str(), L"-HV", L"2018"})));
    return nullptr;
}

void only_ours() {
    pthread_attr_t attributes;
    pthread_t thread = {};
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, 128 << 10) == 0);
    CHECK(pthread_create(&thread, &attributes, on_a_job_thread, nullptr) == 0);
    CHECK(pthread_join(thread, nullptr) == 0);

    // DXC's own says here that it cannot sign.
    const auto bare = compile_scale({L"-DOFFSET=1", L"-Qstrip_rootsignature"});
    CHECK(output(bare, DXC_OUT_ERRORS).empty() && bare->HasOutput(DXC_OUT_ROOT_SIGNATURE));
    const auto rootless = compile(buffer("void main() {}"), {L"-T", L"vs_6_0"});
    CHECK(output(rootless, DXC_OUT_ERRORS).empty() && !rootless->HasOutput(DXC_OUT_ROOT_SIGNATURE));

    const auto crashed = compile(buffer("wrong"), {L"-T", L"cs_6_0", L"--crash-on-error"});
    CHECK(status(crashed) == E_FAIL && holds(output(crashed, DXC_OUT_ERRORS), "a bug in the"));

    Headers headers;
    const auto rare = compile(buffer(load("unsupported.hlsl")), {L"-T", L"cs_6_5"}, &headers);
    CHECK(status(rare) == E_FAIL && holds(output(rare, DXC_OUT_ERRORS), "FALLBACK_LIBRARY"));

    Allocator allocator;
    CComPtr<IDxcUtils> allocated;
    CComPtr<IDxcOptimizer> optimizer;
    CComPtr<IUnknown> reflection;
    const DxcBuffer nothing = {};
    OK(DxcCreateInstance2(&allocator, CLSID_DxcUtils, IID_PPV_ARGS(&allocated)));
    CHECK(DxcCreateInstance(CLSID_DxcOptimizer, IID_PPV_ARGS(&optimizer)) == E_NOINTERFACE);
    CHECK(allocated->CreateReflection(&nothing, IID_PPV_ARGS(&reflection)) == E_INVALIDARG);
}

void reflect(IDxcResult *result, REFIID kind) {
    const std::string data = output(result, DXC_OUT_REFLECTION);
    const DxcBuffer reflected = buffer(data);
    CComPtr<IUnknown> reflection;
    OK(utils()->CreateReflection(&reflected, kind, reinterpret_cast<void **>(&reflection)));
}

// An engine that makes a validator at start-up, and validates and reflects each shader.
void validating_engine() {
    const auto validator = create<IDxcValidator>(CLSID_DxcValidator);
    Headers preprocessed, headers;
    const std::string source = load("scale.hlsl");
    Arguments arguments = {L"scale.hlsl", L"-E", L"scale", L"-T", L"cs_6_6", L"-I", L"inc"};
    for (const LPCWSTR flag : {DXC_ARG_ALL_RESOURCES_BOUND, DXC_ARG_WARNINGS_ARE_ERRORS,
                               DXC_ARG_PACK_MATRIX_ROW_MAJOR, L"-enable-16bit-types", DXC_ARG_DEBUG,
                               L"-Qembed_debug", DXC_ARG_SKIP_OPTIMIZATIONS, L"-DOFFSET=1"}) {
        arguments.push_back(flag);
    }
    const auto result = compile(buffer(source), arguments, &headers);
    arguments.insert(arguments.end(), {L"-P", L"-Fi", L"scale.i"});
    CHECK(holds(output(compile(buffer(source), arguments, &preprocessed), DXC_OUT_HLSL), "scale"));

    CComPtr<IDxcBlob> container, symbols;
    CComPtr<IDxcBlobWide> symbols_path;
    CComPtr<IDxcBlobUtf8> narrow_path;
    CComPtr<IDxcOperationResult> verdict;
    OK(result->GetOutput(DXC_OUT_OBJECT, IID_PPV_ARGS(&container), nullptr));
    OK(validator->Validate(container, DxcValidatorFlags_InPlaceEdit, &verdict));
    OK(status(verdict));
    CHECK(output(result, DXC_OUT_SHADER_HASH).size() == sizeof(DxcShaderHash));
    OK(result->GetOutput(DXC_OUT_PDB, IID_PPV_ARGS(&symbols), &symbols_path));
    OK(utils()->GetBlobAsUtf8(symbols_path, &narrow_path));
    CHECK(holds(bytes(symbols), "Microsoft C/C++ MSF") && holds(bytes(narrow_path), ".pdb"));
    reflect(result, __uuidof(ID3D12ShaderReflection));
    reflect(compile(buffer("export void f() {}"), {L"-T", L"lib_6_3"}),
            __uuidof(ID3D12LibraryReflection));

    CComPtr<IStream> stream;
    std::string start(4, ' ');
    ULONG count = 0;
    OK(utils()->CreateReadOnlyStreamFromBlob(container, &stream));
    OK(stream->Read(start.data(), start.size(), &count));
    CHECK(start == "DXBC" && count == 4);
}

void with_fallback() {
    Headers headers;
    const auto rare = compile(buffer(load("unsupported.hlsl")), {L"-T", L"cs_6_5"}, &headers);
    save("rare.dxil", product(rare));
    CHECK(holds(output(rare, DXC_OUT_ERRORS), "note: hlsl.hlsl went to DXC: "));
    CHECK(!output(rare, DXC_OUT_REFLECTION).empty());
    const auto quiet = compile(buffer("wrong"), {L"-T", L"ms_6_5", L"-no-warnings"});
    CHECK(!holds(output(quiet, DXC_OUT_ERRORS), "went to DXC"));

    const auto ours = compile_scale({L"-DOFFSET=1"});
    save("plain.dxil", product(ours));
    // DXC's validator judges the program that DXC compiled.
    CComPtr<IDxcBlob> container;
    CComPtr<IDxcOperationResult> verdict;
    OK(rare->GetResult(&container));
    OK(create<IDxcValidator>(CLSID_DxcValidator)->Validate(container, 0, &verdict));
    OK(status(verdict));
}

} // namespace

int main(int count, char **arguments) {
    const std::map<std::string, std::vector<void (*)()>> suites = {
        {"common",
         {every_output, failures, edits, older_interfaces, blobs, argument_lists, versions, threads,
          validating_engine}},
        {"ours", {only_ours}},
        {"fallback", {with_fallback}},
    };
    // DXC converts text by the locale.
    CHECK(std::setlocale(LC_ALL, "C.UTF-8") != nullptr);
    CHECK(count == 2 && suites.count(arguments[1]) == 1);
    for (const auto run : suites.find(arguments[1])->second) {
        run();
    }
}
