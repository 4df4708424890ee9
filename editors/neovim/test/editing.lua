-- Run with `nvim --clean -l`.

local Screen = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "screen.lua"))

local passed, failed = 0, 0

local function test(title, screen, steps)
  local ok, failure = pcall(steps, screen)
  screen:close()
  io.write(ok and "ok    " or "FAIL  ", title, "\n", ok and "" or failure .. "\n")
  passed, failed = passed + (ok and 1 or 0), failed + (ok and 0 or 1)
end

test("a formula follows the traces, and can be accepted", Screen.open("jobs.lore"), function(screen)
  screen:shows("learn ⇒ F done +✓ smallest")
  screen:type("GO- ")
  screen:shows("learn ⇒ F done +⟳ stale")
  screen:type("{done} {}<Esc>")
  local formula = screen:shows("learn ⇒ ([FG] [FG] done) +✓ smallest")
  screen:type("G:Tracelore accept<CR>")
  screen:shows("\nspec " .. formula .. " ✓ 2 of 2 pass")
  screen:type(":set statusline=%{v:lua.require'tracelore'.status()}<CR>")
  screen:shows("\nup to date")
end)

test("a question is asked and answered", Screen.open("jobs.lore"), function(screen)
  screen:shows("learn ⇒ F done +✓ smallest")
  screen:type("G:Tracelore ask<CR>")
  local trace = screen:shows("\n%? ([^\n]-) ⇒")
  assert(screen:lua("return vim.api.nvim_get_current_line()") == "? " .. trace)
  screen:type(":Tracelore bad<CR>")
  screen:shows("\n%- " .. vim.pesc(trace) .. "\n[^?]*✓ smallest")
  screen:type("G:Tracelore explain<CR>")
  screen:shows("Automaton")
end)

test("a broken spec gives its reason at the state", Screen.open("jobs.lore"), function(screen)
  screen:type("Gospec busy: G !done<Esc>")
  screen:shows("✗ 0 of 2 pass")
  screen:shows("breaks busy at step 3")
  local underlined = screen:lua([[
    local first = vim.diagnostic.get(0, { lnum = 0 })[1]
    return vim.api.nvim_buf_get_text(0, 0, first.col, 0, first.end_col, {})[1]
  ]])
  assert(underlined == "{done}", underlined)
end)

test("a task shows its method in full", Screen.open("errands.lore"), function(screen)
  screen:shows("│ method fetch[^\n]*\n +│ +task fetch.-│ +subtasks lift")
  screen:type(":Tracelore accept<CR>")
  screen:shows("1 method written\n  achieves[^\n]*\n\nmethod fetch")
end)

test("a late reply is blamed in time, under its key", Screen.open("service.lore"), function(screen)
  screen:shows("✗ 2 of 3 slices pass")
  screen:shows("breaks prompt for id=9[^\n]*3 s")
  screen:shows("│ # For each id")
end)

test("the syntax tells past operators from names", Screen.open("jobs.lore"), function(screen)
  local marked = screen:lua([=[
    local lines = { "spec H S b & H S & O[<=2s] ON & O(t, 2) T T per=id", "+ O(id=7) 1.5s S" }
    vim.api.nvim_buf_set_lines(0, 0, -1, false, lines)
    for row, line in ipairs(lines) do
      lines[row] = line:gsub("()%S", function(column)
        local group = vim.fn.synIDattr(vim.fn.synID(row, column, 1), "name")
        return ({ loreOperator = "o", loreBound = "b", loreDuration = "d", loreAttribute = "a" })[group] or "."
      end)
    end
    return table.concat(lines, "\n")
  ]=])
  assert(marked == ".... . o . o o . o obbbbbb .. o .... .. o . aaa...\n. ..aa... dddd .", marked)
end)

local misplaced = [[lua vim.lsp.config("tracelore", { cmd = { "no-such-tracelore" } })]]
test("a missing server is explained", Screen.open("jobs.lore", misplaced), function(screen)
  screen:type(":checkhealth tracelore<CR>")
  screen:shows("was not found.*pipx install")
end)

io.write(("neovim: %d passed, %d failed\n"):format(passed, failed))
os.exit(failed == 0 and 0 or 1)
