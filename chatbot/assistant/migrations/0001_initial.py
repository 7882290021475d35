import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('contextmode', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Agent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(unique=True, verbose_name='name')),
                ('enabled', models.BooleanField(default=True, verbose_name='enabled')),
                ('priority', models.IntegerField(default=0, help_text='Of the agents whose cue words a message holds, the highest answers. The lowest opens the chat and takes questions about products.', verbose_name='priority')),
                ('cues', models.TextField(blank=True, help_text='With commas between them.', max_length=4000, verbose_name='cue words')),
                ('instructions', models.TextField(blank=True, help_text="Added to the shop's own. They go with every message, so keep them short.", max_length=2000, verbose_name='instructions')),
                ('instructions_zh', models.TextField(blank=True, max_length=2000, verbose_name='instructions in Chinese')),
                ('hears_other_agents', models.BooleanField(default=True, help_text="Without them it still gets the customer's messages and the shared summary.", verbose_name="sees other agents' replies")),
                ('profile', models.ForeignKey(blank=True, help_text='Used unless the conversation has a profile of its own.', null=True, on_delete=django.db.models.deletion.SET_NULL, to='contextmode.profile', verbose_name='profile')),
                ('slots', models.ManyToManyField(blank=True, help_text='The facts that concern this agent; choose none for all. A fact that the customer asks for is sent to any agent, and so is one that no agent has chosen.', to='contextmode.slot', verbose_name='slots')),
            ],
            options={
                'verbose_name': 'agent',
                'verbose_name_plural': 'agents',
                'ordering': ['-priority', 'name'],
            },
        ),
    ]
