-- Type into the open file as a person would, and write what Neovim then shows to $SEEN.
local function wait_for(what, look)
  local found
  local function holds()
    found = look()
    return found and #found > 0
  end
  assert(vim.wait(60000, holds, 20), "Neovim never showed " .. what)
  return found
end

local function lenses_on_screen()
  vim.cmd("silent doautocmd CursorHold")
  vim.cmd("redraw")
  local texts = {}
  for name, space in pairs(vim.api.nvim_get_namespaces()) do
    local marks = vim.api.nvim_buf_get_extmarks(0, space, 0, -1, { details = true })
    for _, mark in ipairs(name:find("codelens") and marks or {}) do
      for _, chunk in ipairs(mark[4].virt_text or mark[4].virt_lines[1]) do
        if chunk[1]:find("%S") then table.insert(texts, chunk[1]) end
      end
    end
  end
  return texts
end

local function floating_text()
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    if vim.api.nvim_win_get_config(window).relative ~= "" then
      return vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
    end
  end
end

local seen = {}
vim.api.nvim_buf_set_lines(0, -1, -1, false, vim.split(vim.env.TYPED, "\n"))
local found = wait_for("a finding", function() return vim.diagnostic.get(0) end)[1]
seen.message, seen.code, seen.line = found.message, found.code, found.lnum
seen.underlined = vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col)
seen.lenses = wait_for("a lens", lenses_on_screen)

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.cmd("normal K")
seen.hover = table.concat(wait_for("a hover", floating_text), "\n")

vim.ui.select = function(items, _, choose) choose(items[1]) end
vim.cmd("normal gra")
assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 0 end), "the finding stayed")
seen.added = vim.fn.getline(found.lnum + 1)

vim.fn.writefile({ vim.fn.json_encode(seen) }, vim.env.SEEN)
vim.cmd("qa!")
