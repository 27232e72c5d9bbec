-- Edits files in Neovim as a user would, with the plugin and the server of one installation. neovim_test.sh starts it.

local function expect(found, expected)
  assert(vim.deep_equal(found, expected), ('found %s, not %s'):format(vim.inspect(found), vim.inspect(expected)))
end

local function wait_for(what, condition) assert(vim.wait(60000, condition, 5), 'waited in vain for ' .. what) end

local function type_keys(keys, mode)
  vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(keys, true, false, true), mode or 'tx', false)
end

local function open(name, lines)
  vim.fn.writefile(lines, name, 'b')
  vim.cmd('edit ' .. vim.fn.fnameescape(name))
  return vim.api.nvim_get_current_buf()
end

-- Each as its kind, and the text that it underlines.
local function wait_for_diagnostics(buffer, expected)
  local found
  vim.wait(60000, function()
    found = vim.tbl_map(function(each)
      local line = vim.api.nvim_buf_get_lines(buffer, each.lnum, each.lnum + 1, true)[1]
      return each.code .. ' ' .. line:sub(each.col + 1, each.end_col)
    end, vim.diagnostic.get(buffer))
    return vim.deep_equal(found, expected)
  end, 5)
  expect(found, expected)
end

local function hover_text()
  local function floats(window) return vim.api.nvim_win_get_config(window).relative ~= '' end
  local function popup() return vim.tbl_filter(floats, vim.api.nvim_list_wins())[1] end
  type_keys('K')
  wait_for('a hover', function() return popup() ~= nil end)
  local text = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(popup()), 0, -1, true), '\n')
  vim.api.nvim_win_close(popup(), true)
  return text
end

local function jump_from(pattern)
  assert(vim.fn.search(pattern, 'cw') > 0, pattern)
  local start = vim.fn.getcurpos()
  type_keys('gd')
  wait_for('a jump', function() return not vim.deep_equal(vim.fn.getcurpos(), start) end)
end

local function other_formats_are_left_alone()
  for name, first_line in pairs({ ['genome.fa'] = '>chr1', ['plant.mdl'] = 'Model {' }) do
    open(name, { first_line })
    assert(vim.bo.filetype ~= 'fa' and vim.bo.filetype ~= 'medley', name)
  end
end

local function a_program_is_checked_and_explained()
  local buffer = open('wärme 😀.fa', {
    'use "sparse.fa";\r',
    'sub main() { /* 温度 😀 */ df a, heat;\r',
    '\tfor j = 0..99 heat[j] = j; print("𝜋", lost, heat[3]); a = 1; print(a);\r',
    '}\r',
    '',
  })
  expect({ vim.bo.filetype, vim.bo.fileformat }, { 'fa', 'dos' })
  wait_for_diagnostics(buffer, { 'unknown-name lost' })
  type_keys('/lost<CR>cwheat[100]<Esc>')
  wait_for_diagnostics(buffer, { 'never-written heat[100]' })
  type_keys('ci[7<Esc>')
  wait_for_diagnostics(buffer, {})

  jump_from('heat\\[3')
  expect(vim.api.nvim_get_current_line():sub(vim.fn.col('.')), 'heat;')
  wait_for('the explanation', function() return hover_text():find('freed:%s+by its last reader') ~= nil end)
end

local function a_standard_module_is_completed_and_found()
  -- Neovim must stay in insert mode until the answer has arrived, so a timer types the rest.
  local timer = vim.loop.new_timer()
  timer:start(5, 5, vim.schedule_wrap(function()
    if vim.fn.mode() == 'i' and vim.api.nvim_get_current_line():find('sparse.multiply') and not timer:is_closing() then
      timer:close()
      vim.api.nvim_input('(<Esc>')
    end
  end))
  type_keys('GOsparse.mul<C-x><C-o>', 'tx!')
  expect(vim.trim(vim.api.nvim_get_current_line()), 'sparse.multiply(')

  vim.fn.search('multiply', 'bw')
  assert(hover_text():find('y = A x.*sub multiply%(#in int blocks'))
  jump_from('multiply')
  expect(vim.api.nvim_buf_get_name(0), vim.fn.resolve(vim.env.PREFIX .. '/share/mdl-frag/modules/sparse.fa'))
  expect(vim.fn.expand('<cword>'), 'multiply')
end

local function an_unsaved_specification_counts_for_its_user()
  local specification = open('node.mdl', { 'const int N = 4;', 'task node uses { int v[N]; }' })
  expect(vim.bo.filetype, 'medley')
  local program = open('ring.fa', { 'use "node.mdl";', 'sub main() print(M);' })
  wait_for_diagnostics(program, { 'unknown-name M' })
  vim.api.nvim_buf_set_lines(specification, 0, 0, true, { 'const int M = 2;' })
  wait_for_diagnostics(program, {})
end

vim.o.hidden = true
local passed, failure = xpcall(function()
  other_formats_are_left_alone()
  a_program_is_checked_and_explained()
  a_standard_module_is_completed_and_found()
  an_unsaved_specification_counts_for_its_user()
end, debug.traceback)
io.stdout:write('\n', passed and 'PASSED' or failure, '\n')
vim.cmd(passed and 'qall!' or 'cquit')
